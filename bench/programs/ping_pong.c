/* ping_pong ROUNDS: ranks pass 8 bytes to and fro in pairs. Prints a one-way trip's nanoseconds. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void play(int rank, long rounds)
{
    long ball = 0;

    for (long i = 0; i < rounds; i++) {
        if (rank % 2 == 0)
            MPI_Send(&ball, 1, MPI_LONG, rank ^ 1, 0, MPI_COMM_WORLD);
        MPI_Recv(&ball, 1, MPI_LONG, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank % 2 == 1)
            MPI_Send(&ball, 1, MPI_LONG, rank ^ 1, 0, MPI_COMM_WORLD);
    }
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    play(rank, 10000);

    double start = MPI_Wtime();
    play(rank, rounds);
    if (rank == 0)
        printf("%.2f\n", (MPI_Wtime() - start) * 1e9 / 2 / (double)rounds);
    return MPI_Finalize();
}
