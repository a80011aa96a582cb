/* spread MILLISECONDS: ranks pass a message round for so long, or until there is a file "stop".
 * Each round they record the true time, less the start of this hour, and sleep for 2 ms. */
#include "common/base/clock.h"

#include <grmtrace.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int64_t true_time(void)
{
    struct timespec now;

    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int main(int argc, char **argv)
{
    int rank, size, rounds = 0, goes_on = 1;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int64_t end = true_time() + strtol(argv[1], NULL, 10) * MILLISECOND; goes_on; rounds++) {
        if (rank == 0) {
            goes_on = true_time() < end && access("stop", F_OK) < 0;
            MPI_Send(&goes_on, 1, MPI_INT, 1 % size, 0, MPI_COMM_WORLD);
        }
        MPI_Recv(&goes_on, 1, MPI_INT, (rank + size - 1) % size, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        if (rank > 0)
            MPI_Send(&goes_on, 1, MPI_INT, (rank + 1) % size, 0, MPI_COMM_WORLD);
        GRM_COUNTER("truth", (double)(true_time() % (3600 * SECOND)));
        GRM_BEGIN("nap");
        usleep(2000);
        GRM_END();
    }
    if (rank == size - 1)
        printf("%d %s\n", rounds * size, getenv("OWN") ? getenv("OWN") : "");
    return MPI_Finalize();
}
