/* ping_pong ROUNDS: ranks pass 8 bytes to and fro in pairs. Prints the nanoseconds that a tracer
 * adds to a call.
 *
 * The untraced time is taken in the same process, through PMPI, because it can differ threefold
 * with the cores that a run happens to get. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { UNTRACED_ROUNDS = 100000, CALLS_PER_ROUND = 4 };

static double play(int rank, long rounds, __typeof__(MPI_Send) *send, __typeof__(MPI_Recv) *receive)
{
    double start = MPI_Wtime();
    long ball = 0;

    for (long i = 0; i < rounds; i++) {
        if (rank % 2 == 0)
            send(&ball, 1, MPI_LONG, rank ^ 1, 0, MPI_COMM_WORLD);
        receive(&ball, 1, MPI_LONG, rank ^ 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank % 2 == 1)
            send(&ball, 1, MPI_LONG, rank ^ 1, 0, MPI_COMM_WORLD);
    }
    return (MPI_Wtime() - start) * 1e9 / CALLS_PER_ROUND / (double)rounds;
}

int main(int argc, char **argv)
{
    long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    play(rank, UNTRACED_ROUNDS / 10, PMPI_Send, PMPI_Recv);

    double untraced = play(rank, UNTRACED_ROUNDS, PMPI_Send, PMPI_Recv);
    double traced = play(rank, rounds, MPI_Send, MPI_Recv);
    if (rank == 0)
        printf("%.2f\n", traced - untraced);
    return MPI_Finalize();
}
