/* Heat spreads through a plate, of which each rank has a band of rows. One rank has far more rows
 * than the others, who wait for it at every step. The trace shows which.
 *
 *     grm run --view -- mpirun -np 4 build/examples/halo [STEPS]
 */
#include <grmtrace.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 2048, ROWS = 256, STEPS_PER_CHECK = 10 };

/* A band has one more row at each end: the halo, which belongs to the neighbour. */
typedef double row[WIDTH];

static void exchange_halos(row *band, int rows, int above, int below)
{
    MPI_Request requests[4];

    MPI_Irecv(band[0], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(band[rows + 1], WIDTH, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(band[rows], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(band[1], WIDTH, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Returns the sum of the changes. */
static double relax(row *next, row *band, int rows)
{
    double change = 0;

    GRM_BEGIN("relax");
    for (int y = 1; y <= rows; y++) {
        next[y][0] = 100; /* the heated edge */
        for (int x = 1; x < WIDTH - 1; x++) {
            next[y][x] = (band[y - 1][x] + band[y + 1][x] + band[y][x - 1] + band[y][x + 1]) / 4;
            change += fabs(next[y][x] - band[y][x]);
        }
    }
    GRM_END();
    return change;
}

int main(int argc, char **argv)
{
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 200;
    double total = 0;
    int rank, size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int rows = rank == size / 2 ? 4 * ROWS : ROWS;
    row *plate = calloc(2 * (size_t)(rows + 2), sizeof(row));
    if (!plate)
        return MPI_Abort(MPI_COMM_WORLD, 1);

    row *bands[2] = {plate, plate + rows + 2};
    for (long step = 0; step < steps; step++) {
        exchange_halos(bands[step % 2], rows, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank < size - 1 ? rank + 1 : MPI_PROC_NULL);

        double change = relax(bands[1 - step % 2], bands[step % 2], rows);
        if ((step + 1) % STEPS_PER_CHECK == 0) {
            MPI_Allreduce(&change, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
            GRM_COUNTER("change", total);
        }
    }
    if (rank == 0)
        printf("After %ld steps the plate changes by %.1f a step.\n", steps, total);
    free(plate);
    return MPI_Finalize();
}
