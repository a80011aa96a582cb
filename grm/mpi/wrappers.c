/* The wrappers that calls.h describes in full, and the few that manage communicators. */
#include "grm/mpi/transfer.h"

#include <grmtrace.h>

uint32_t call_points[CALL_COUNT];
bool wrap_concurrent;
pthread_mutex_t wrap_mutex = PTHREAD_MUTEX_INITIALIZER;

void wrap_lose(void)
{
    struct ring *ring = recorder_enter(sizeof(struct value_record));

    if (ring) {
        ring_put_number(ring, 0, RECORD_LOST, 1);
        recorder_leave(ring, 0);
    }
}

/* `stride` is 0 if all peers share one type. */
static int64_t size_of_all(const struct group *group, const int *counts, const MPI_Datatype *types,
                           size_t stride)
{
    int64_t size = 0;

    for (int i = 0; i < group->peer_count; i++)
        size += size_of(counts[i], types[(size_t)i * stride]);
    return size;
}

#define NO_ROOT INT32_MAX

static void begin_collective(enum call call, struct group *group, int root, int64_t bytes)
{
    if (!group) {
        wrap_begin(call, RECORDER_NOW);
        return;
    }

    int32_t peer = root == MPI_ROOT ? group_world.rank : group_peer(group, root);
    recorder_put_message(
        RECORDER_NOW, record_what(RECORD_COLLECTIVE, call_points[call]),
        (struct envelope){peer, RECORD_NONE, group->id, bytes, group->collectives++});
}

#define WRAPPER(name, parameters) int traced_##name PARAMETERS(TYPED, parameters)

#define BLOCK(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin(CALL_##name, RECORDER_NOW); \
        return wrap_end(PMPI_##name parameters); \
    }

#define SEND(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        struct transfer send = transfer_send(count, type, dest, tag, comm); \
        transfer_begin(&send, CALL_##name); \
        return wrap_end(PMPI_##name parameters); \
    }

#define PERSISTENT_SEND(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin(CALL_##name, RECORDER_NOW); \
        struct transfer send = transfer_send(count, type, dest, tag, comm); \
        int result = PMPI_##name parameters; \
        send.persistent = true; \
        if (result == MPI_SUCCESS) \
            transfer_keep(HANDLE(*request), send); \
        return wrap_end(result); \
    }

/* A negative root is on the root's side of an inter-communicator, where it has no share. */
#define COLLECTIVE(name, parameters, root, bytes) \
    WRAPPER(name, parameters) \
    { \
        struct group *group = group_of(comm); \
        begin_collective(CALL_##name, group, root, group && (root) >= 0 ? (bytes) : 0); \
        return wrap_end(PMPI_##name parameters); \
    }

#define CONSTRUCTOR(name, parameters, parent, tag) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin(CALL_##name, RECORDER_NOW); \
        int result = PMPI_##name parameters; \
        if (result == MPI_SUCCESS) \
            group_create(*newcomm, *newcomm, parent, tag); \
        return wrap_end(result); \
    }

#define CUSTOM(name, parameters)
#include "grm/mpi/calls.h"

static int initialised(int result)
{
    if (result == MPI_SUCCESS)
        groups_start();
    return wrap_end(result);
}

int traced_Init(int *argc, char ***argv)
{
    wrap_begin(CALL_Init, RECORDER_NOW);
    return initialised(PMPI_Init(argc, argv));
}

int traced_Init_thread(int *argc, char ***argv, int required, int *provided)
{
    wrap_begin(CALL_Init_thread, RECORDER_NOW);
    return initialised(PMPI_Init_thread(argc, argv, required, provided));
}

/* The copy cannot be asked for its members before the request completes. */
int traced_Comm_idup(MPI_Comm comm, MPI_Comm *newcomm, MPI_Request *request)
{
    wrap_begin(CALL_Comm_idup, RECORDER_NOW);

    int result = PMPI_Comm_idup(comm, newcomm, request);
    if (result == MPI_SUCCESS)
        group_create(*newcomm, comm, comm, 0);
    return wrap_end(result);
}

static int end_comm(enum call call, int (*end)(MPI_Comm *), MPI_Comm *oldcomm)
{
    wrap_begin(call, RECORDER_NOW);
    if (oldcomm)
        group_forget(*oldcomm);
    return wrap_end(end(oldcomm));
}

int traced_Comm_free(MPI_Comm *oldcomm)
{
    return end_comm(CALL_Comm_free, PMPI_Comm_free, oldcomm);
}

int traced_Comm_disconnect(MPI_Comm *oldcomm)
{
    return end_comm(CALL_Comm_disconnect, PMPI_Comm_disconnect, oldcomm);
}

__attribute__((visibility("default"))) wrappers_getter grmtrace_private_mpi_wrappers;

any_function *const *grmtrace_private_mpi_wrappers(void)
{
    static any_function *const wrappers[] = {
#define CALL(name, parameters) (any_function *)traced_##name,
#include "grm/mpi/calls.h"
    };

    for (enum call call = 0; call < CALL_COUNT; call++)
        call_points[call] = grmtrace_point(call_name(call), NULL, 0);
    return wrappers;
}
