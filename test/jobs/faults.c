/* Programs with one planted fault. They sleep for their work, so that its size does not depend on
 * how busy the machine is. */
#include "test/programs/cases.h"

#include <grmtrace.h>
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { STEPS = 5 };

static int rank, size;
static char data[1 << 20];

static void work(const char *name, long milliseconds)
{
    GRM_BEGIN(name);
    usleep((useconds_t)milliseconds * 1000);
    GRM_END();
}

static void balanced(void)
{
    for (int step = 0; step < STEPS; step++) {
        work("solve", amount ? amount : 300);
        MPI_Sendrecv_replace(data, 8, MPI_BYTE, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                             WORLD, IGNORE);
        MPI_Barrier(WORLD);
    }
}

/* With no block of its own, so that the cause is the code before the send. */
static void late_sender(void)
{
    for (int step = 0; step < STEPS; step++) {
        usleep(rank == 0 ? 250000 : 50000);
        if (rank == 0)
            MPI_Send(data, 8, MPI_BYTE, 1, 0, WORLD); /* the late send */
        else
            MPI_Recv(data, 8, MPI_BYTE, 0, 0, WORLD, IGNORE); /* the early receive */
    }
}

static void late_receiver(void)
{
    for (int step = 0; step < STEPS; step++) {
        work("digest", rank == 1 ? 200 : 0);
        if (rank == 0)
            MPI_Send(data, sizeof data, MPI_BYTE, 1, 0, WORLD);
        else
            MPI_Recv(data, sizeof data, MPI_BYTE, 0, 0, WORLD, IGNORE);
    }
}

static void polling(void)
{
    MPI_Message message;

    for (int step = 0; step < STEPS; step++) {
        work("prepare", rank == 0 ? 200 : 0);
        if (rank == 0) {
            MPI_Send(data, 8, MPI_BYTE, 1, 0, WORLD);
        } else {
            MPI_Mprobe(0, 0, WORLD, &message, IGNORE);
            MPI_Mrecv(data, 8, MPI_BYTE, &message, IGNORE);
        }
    }
}

/* The longer phase is the same in all. */
static void imbalance(void)
{
    for (int step = 0; step < STEPS; step++) {
        work("even", 250);
        work("uneven", rank == 1 ? 220 : 20);
        MPI_Allreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD);
    }
}

static void overlapped(void)
{
    MPI_Request request;

    for (int step = 0; step < STEPS; step++) {
        work("uneven", rank == 1 ? 320 : 20);
        MPI_Iallreduce(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM, WORLD, &request);
        if (rank != 1)
            work("meanwhile", 100);
        MPI_Wait(&request, IGNORE);
    }
}

static void serial(void)
{
    work("solve", 200);
    if (rank == 0)
        work("write output", 1000);
    MPI_Bcast(data, 1, MPI_INT, 0, WORLD);
    work("solve", 200);
}

static void receives(void)
{
    MPI_Recv(data, 1, MPI_BYTE, (rank + 1) % size, 0, WORLD, IGNORE);
}

static void sends(void)
{
    MPI_Send(data, sizeof data, MPI_BYTE, (rank + 1) % size, 0, WORLD);
}

static void wildcards(void)
{
    MPI_Recv(data, 1, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, IGNORE);
}

/* One of the two messages comes. */
static void waitall(void)
{
    MPI_Request requests[2];

    for (int tag = 0; tag < 2; tag++)
        MPI_Irecv(data + tag, 1, MPI_BYTE, 1 - rank, tag, WORLD, &requests[tag]);
    MPI_Send(data + 2, 1, MPI_BYTE, 1 - rank, 0, WORLD);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void wrong_tag(void)
{
    if (rank == 0)
        MPI_Send(data, 1, MPI_BYTE, 1, 5, WORLD);
    else
        MPI_Recv(data, 1, MPI_BYTE, 0, 6, WORLD, IGNORE);
}

static void mismatch(void)
{
    if (rank == 0)
        MPI_Barrier(WORLD);
    else
        MPI_Bcast(data, 1, MPI_INT, 0, WORLD);
}

static void dead_peer(void)
{
    if (rank == 0)
        raise(SIGKILL);
    receives();
}

/* No deadlock: the last rank is slow, and all the others wait for it through each other. */
static void straggler(void)
{
    if (rank == size - 1)
        work("slow", 60000);
    if (rank == 0)
        wildcards();
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    MPI_Barrier(WORLD);
    run_case((struct named_case[]){CASE(balanced),
                                   CASE(late_sender),
                                   CASE(late_receiver),
                                   CASE(polling),
                                   CASE(imbalance),
                                   CASE(overlapped),
                                   CASE(serial),
                                   CASE(receives),
                                   CASE(sends),
                                   CASE(wildcards),
                                   CASE(waitall),
                                   CASE(wrong_tag),
                                   CASE(mismatch),
                                   CASE(dead_peer),
                                   CASE(straggler),
                                   {0}},
             argc, argv);
    return MPI_Finalize();
}
