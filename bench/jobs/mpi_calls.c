/* mpi_calls PATTERN CALLS: two ranks exchange 8 bytes. Prints the nanoseconds that a tracer adds to
 * a call.
 *
 * The untraced time is taken in the same process, straight from the MPI library, because it can
 * differ threefold with the cores that a run happens to get. For Fortran it is that of the same
 * calls from C, so the binding's own time counts against every tracer. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_REQUESTS = 1000 };

static struct calls {
    __typeof__(MPI_Send) *Send;
    __typeof__(MPI_Recv) *Recv;
    __typeof__(MPI_Isend) *Isend;
    __typeof__(MPI_Irecv) *Irecv;
    __typeof__(MPI_Waitall) *Waitall;
    __typeof__(MPI_Allreduce) *Allreduce;
} mpi;
static int rank;
static long balls[2][MAX_REQUESTS];

void fortran_ping_pong(int rank);

/* Each of these returns how many calls lie on the path that sets its time. */
static int ping_pong(void)
{
    if (rank == 0)
        mpi.Send(balls, 1, MPI_LONG, 1, 0, MPI_COMM_WORLD);
    mpi.Recv(balls, 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1)
        mpi.Send(balls, 1, MPI_LONG, 0, 0, MPI_COMM_WORLD);
    return 4;
}

static int fortran(void)
{
    fortran_ping_pong(rank);
    return 4;
}

static int exchange(int count)
{
    static MPI_Request requests[2 * MAX_REQUESTS];
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;

    for (int i = 0; i < count; i++)
        mpi.Irecv(&balls[0][i], 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < count; i++)
        mpi.Isend(&balls[1][i], 1, MPI_LONG, 1 - rank, 0, MPI_COMM_WORLD, &requests[count + i]);
    mpi.Waitall(2 * count, requests, ignored);
    return 2 * count + 1;
}

static int one_request(void)
{
    return exchange(1);
}

static int many_requests(void)
{
    return exchange(MAX_REQUESTS);
}

static int allreduce(void)
{
    mpi.Allreduce(balls[0], balls[1], 1, MPI_LONG, MPI_MAX, MPI_COMM_WORLD);
    return 1;
}

static double time_calls(int (*pattern)(void), long wanted)
{
    double start = MPI_Wtime();
    long calls = 0;

    while (calls < wanted)
        calls += pattern();
    return (MPI_Wtime() - start) * 1e9 / (double)calls;
}

int main(int argc, char **argv)
{
    Dl_info found;

    if (argc != 3 || !dladdr((void *)PMPI_Wtick, &found))
        return EXIT_FAILURE;

    void *library = dlopen(found.dli_fname, RTLD_LAZY);
    long calls = strtol(argv[2], NULL, 10);
    bool is_fortran = !strcmp(argv[1], "fortran");
    int (*pattern)(void) = !strcmp(argv[1], "one_request")     ? one_request
                           : !strcmp(argv[1], "many_requests") ? many_requests
                           : !strcmp(argv[1], "allreduce")     ? allreduce
                                                               : ping_pong;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#define OWN(name) (__typeof__(MPI_##name) *)dlsym(library, "PMPI_" #name)
    mpi =
        (struct calls){OWN(Send), OWN(Recv), OWN(Isend), OWN(Irecv), OWN(Waitall), OWN(Allreduce)};
    time_calls(pattern, calls / 50);

    double untraced = time_calls(pattern, calls / 5);
    mpi = (struct calls){MPI_Send, MPI_Recv, MPI_Isend, MPI_Irecv, MPI_Waitall, MPI_Allreduce};

    double traced = time_calls(is_fortran ? fortran : pattern, calls);
    if (rank == 0)
        printf("%.2f\n", traced - untraced);
    return MPI_Finalize();
}
