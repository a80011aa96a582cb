/* Wrappers for starting MPI, and for the communicators that calls.h cannot describe. */
#include "grm/mpi/group.h"

static int initialised(int result)
{
    if (result == MPI_SUCCESS)
        groups_start();
    return wrap_end(result);
}

TRACED traced_Init(int *argc, char ***argv)
{
    wrap_begin(RECORDER_NOW);
    return initialised(PMPI_Init(argc, argv));
}

TRACED traced_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    wrap_begin(RECORDER_NOW);
    return initialised(PMPI_Init_thread(argc, argv, required, provided));
}

/* The copy cannot be asked for its members before the request completes. */
static int end_copying(MPI_Comm comm, const MPI_Comm *newcomm, int result)
{
    if (result == MPI_SUCCESS)
        group_create(*newcomm, comm, comm, 0);
    return wrap_end(result);
}

TRACED traced_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request)
{
    wrap_begin(RECORDER_NOW);
    return end_copying(comm, newcomm, PMPI_Comm_idup(comm, newcomm, request));
}

#if MPI_VERSION >= 4
TRACED traced_Comm_idup_with_info(MPI_Comm comm, MPI_Info info, MPI_Comm *newcomm,
                                  MPI_Request *request)
{
    wrap_begin(RECORDER_NOW);
    return end_copying(comm, newcomm, PMPI_Comm_idup_with_info(comm, info, newcomm, request));
}
#endif

static int end_comm(int (*end)(MPI_Comm *), MPI_Comm *oldcomm)
{
    wrap_begin(RECORDER_NOW);
    if (oldcomm)
        group_forget(*oldcomm);
    return wrap_end(end(oldcomm));
}

TRACED traced_Comm_free(MPI_Comm *oldcomm)
{
    return end_comm(PMPI_Comm_free, oldcomm);
}

TRACED traced_Comm_disconnect(MPI_Comm *oldcomm)
{
    return end_comm(PMPI_Comm_disconnect, oldcomm);
}
