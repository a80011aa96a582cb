/* Passes a token around a ring of ranks. It knows nothing of tracing.
 *
 *     grm run -- mpirun -np 4 build/examples/ring [LAPS]
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long laps = argc > 1 ? strtol(argv[1], NULL, 10) : 100, token = 0;
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    for (long lap = 0; lap < laps; lap++) {
        if (rank != 0)
            MPI_Recv(&token, 1, MPI_LONG, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        token++;
        MPI_Send(&token, 1, MPI_LONG, next, 0, MPI_COMM_WORLD);
        if (rank == 0)
            MPI_Recv(&token, 1, MPI_LONG, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (rank == 0)
        printf("The token made %ld hops in %ld laps.\n", token, laps);
    MPI_Finalize();
    return rank == 0 && token != laps * size;
}
