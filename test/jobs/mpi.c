/* MPI programs for test/support/any_mpi.bash. Where messages could be mixed up, they differ in
 * size. */
#include "test/programs/cases.h"

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

static int rank, size;
static char out[1000], in[40][1000];

enum { FORMS = 8, AT_ONCE = 20 };

/* Returns how many requests this form of completion finished. */
static int complete(int form, MPI_Request *requests, int left)
{
    int flag = 0, which, count, indices[AT_ONCE];
    MPI_Status statuses[AT_ONCE];

    switch (form) {
    case 0:
        return MPI_Wait(&requests[left - 1], MPI_STATUS_IGNORE) == MPI_SUCCESS;
    case 1:
        MPI_Waitall(AT_ONCE, requests, MPI_STATUSES_IGNORE);
        return AT_ONCE;
    case 2:
        return MPI_Waitany(AT_ONCE, requests, &which, statuses) == MPI_SUCCESS;
    case 3:
        MPI_Waitsome(AT_ONCE, requests, &count, indices, MPI_STATUSES_IGNORE);
        return count;
    case 4:
        MPI_Test(&requests[left - 1], &flag, statuses);
        return flag;
    case 5:
        MPI_Testall(AT_ONCE, requests, &flag, statuses);
        return flag * AT_ONCE;
    case 6:
        MPI_Testany(AT_ONCE, requests, &which, &flag, MPI_STATUS_IGNORE);
        return flag;
    default:
        MPI_Testsome(AT_ONCE, requests, &count, indices, statuses);
        return count;
    }
}

static void completions(void)
{
    MPI_Request requests[AT_ONCE];

    for (int form = 0; form < FORMS; form++) {
        for (int i = 0; i < AT_ONCE; i++) {
            if (rank == 0)
                MPI_Isend(out, 1 + form * AT_ONCE + i, MPI_BYTE, 1, form, WORLD, &requests[i]);
            else
                MPI_Irecv(in[i], sizeof *in, MPI_BYTE, i % 2 ? 0 : MPI_ANY_SOURCE,
                          i % 3 ? form : MPI_ANY_TAG, WORLD, &requests[i]);
        }
        for (int left = AT_ONCE; left > 0;)
            left -= complete(form, requests, left);
    }
}

static void oddities(void)
{
    int peer = 1 - rank;
    MPI_Request requests[2];
    MPI_Message message;

    MPI_Send(out, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 1, MPI_BYTE, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(in, 1, MPI_BYTE, peer, 99, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, peer, 1, in, 9, MPI_INT, peer, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Send_init(out, 2, MPI_DOUBLE, peer, 2, WORLD, &requests[0]);
    MPI_Recv_init(in, 2, MPI_DOUBLE, peer, 2, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Isend(out, 30, MPI_BYTE, peer, 3, WORLD, requests);
    MPI_Request_free(requests);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 100, MPI_BYTE, &message, MPI_STATUS_IGNORE);
}

/* Prints how many sends MPI cancelled, which it need not do. */
static void withdrawn_sends(void)
{
    MPI_Request requests[3];
    MPI_Status status;
    int cancelled;

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Send(NULL, 9, MPI_BYTE, rank, 0, WORLD) != MPI_SUCCESS);
    for (int i = 0; i < 3; i++)
        MPI_Issend(out, i + 1, MPI_BYTE, rank, 0, WORLD, &requests[i]);
    MPI_Cancel(&requests[1]);
    MPI_Request_get_status(requests[1], &cancelled, &status);
    if (cancelled)
        MPI_Test_cancelled(&status, &cancelled);
    for (int i = cancelled; i < 3; i++)
        MPI_Recv(in, 9, MPI_BYTE, rank, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    printf("%d\n", cancelled);
}

/* The same tag on each, received in the opposite order. */
static void communicators(void)
{
    MPI_Comm comms[4], half;
    MPI_Request requests[4];

    MPI_Comm_dup(WORLD, &comms[0]);
    MPI_Comm_dup(WORLD, &comms[1]);
    MPI_Comm_split(WORLD, 0, -rank, &comms[2]);
    MPI_Comm_split(WORLD, rank / 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, rank < 2 ? 2 : 0, 7, &comms[3]);
    for (int i = 0; rank == 0 && i < 4; i++)
        MPI_Isend(out, i + 1, MPI_BYTE, (int[]){3, 3, 0, 1}[i], 0, comms[i], &requests[i]);
    for (int i = 3; rank == 3 && i >= 0; i--)
        MPI_Recv(in, 9, MPI_BYTE, MPI_ANY_SOURCE, 0, comms[i], MPI_STATUS_IGNORE);
    if (rank == 0)
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 4; i++)
        MPI_Comm_free(&comms[i]);
}

static void collectives(void)
{
    MPI_Request request;

    MPI_Bcast(in, 3, MPI_INT, 2, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 2, MPI_DOUBLE, MPI_SUM, WORLD);
    if (rank == 1)
        MPI_Gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, in, 5, MPI_BYTE, 1, WORLD);
    else
        MPI_Gather(out, 5, MPI_BYTE, NULL, -1, MPI_DATATYPE_NULL, 1, WORLD);
    MPI_Ialltoall(out, 1, MPI_INT, in, 1, MPI_INT, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 0)
        usleep(200000);
    MPI_Barrier(WORLD);
}

static void neighbours(void)
{
    MPI_Request request;
    MPI_Comm ring, copy;

    MPI_Cart_create(WORLD, 1, &size, (int[]){1}, 0, &ring);
    MPI_Comm_idup(ring, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Neighbor_alltoall(out, 3, MPI_INT, in, 3, MPI_INT, copy);
    MPI_Ineighbor_allgather(out, 5, MPI_BYTE, in, 5, MPI_BYTE, copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(out, 9, MPI_BYTE, (rank + 1) % size, 0, (rank + size - 1) % size, 0, copy,
                         MPI_STATUS_IGNORE);
}

static void windows_and_files(void)
{
    MPI_Request request;
    MPI_Win window;
    MPI_File file;
    void *memory;

    MPI_Win_allocate(100, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 3, MPI_INT, 1 - rank, 0, 3, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Rget_accumulate(NULL, 0, MPI_INT, in, 2, MPI_INT, 0, 0, 2, MPI_INT, MPI_NO_OP, window,
                        &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Win_unlock(0, window);
    MPI_Win_free(&window);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * 80, out, 10, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, 0, in, 7, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

/* It makes the wrappers allocate in each way that they can. */
static void little_of_everything(void)
{
    MPI_Request requests[2 * AT_ONCE];
    MPI_Comm copy;

    MPI_Comm_dup(WORLD, &copy);
    for (int i = 0; i < AT_ONCE; i++) {
        MPI_Irecv(in[i], 1, MPI_BYTE, 1 - rank, i, copy, &requests[i]);
        MPI_Isend(&"abcdefghijklmnopqrst"[i], 1, MPI_BYTE, 1 - rank, i, copy,
                  &requests[AT_ONCE + i]);
    }
    MPI_Waitall(2 * AT_ONCE, requests, MPI_STATUSES_IGNORE);
    MPI_Comm_free(&copy);
    for (int i = 0; rank == 0 && i < AT_ONCE; i++)
        putchar(*in[i]);
}

/* Every page of the buffer is the same one, or never touched. */
static void over_two_gigabytes(void)
{
    MPI_Datatype page, again;

    MPI_Type_contiguous(1 << 16, MPI_BYTE, &page);
    MPI_Type_create_resized(page, 0, 0, &again);
    MPI_Type_commit(&again);
    MPI_Type_commit(&page);

    char *memory = calloc(33000, 1 << 16);
    if (rank == 0)
        MPI_Send(memory, 33000, again, 1, 0, WORLD);
    else
        MPI_Recv(memory, 33000, page, 0, 0, WORLD, MPI_STATUS_IGNORE);
    free(memory);
}

static void version_4(void)
{
#if MPI_VERSION >= 4
    MPI_Request request;

    MPI_Sendrecv_c(out, 3, MPI_INT, 1 - rank, 1, in, 9, MPI_INT, 1 - rank, 1, WORLD,
                   MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 5, MPI_BYTE, 1 - rank, 2, in, 9, MPI_BYTE, 1 - rank, 2, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Alltoallv_c(out, (MPI_Count[]){2, 2}, (MPI_Aint[]){0, 2}, MPI_INT, in, (MPI_Count[]){2, 2},
                    (MPI_Aint[]){0, 2}, MPI_INT, WORLD);
#endif
}

static int say_goodbye(MPI_Comm comm, int key, void *value, void *context)
{
    (void)comm, (void)key, (void)value, (void)context;
    return MPI_Sendrecv(out, 4, MPI_BYTE, 1 - rank, 0, in, 4, MPI_BYTE, 1 - rank, 0, WORLD,
                        MPI_STATUS_IGNORE);
}

static void callback(void)
{
    int key;

    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void *wait_for(void *requests)
{
    MPI_Waitall(2 * AT_ONCE, requests, MPI_STATUSES_IGNORE);
    return NULL;
}

static void handed_over(void)
{
    MPI_Request requests[2 * AT_ONCE];
    pthread_t other;

    for (int i = 0; i < AT_ONCE; i++) {
        MPI_Irecv(in[i], sizeof *in, MPI_BYTE, MPI_ANY_SOURCE, 0, WORLD, &requests[i]);
        MPI_Isend(out, i, MPI_BYTE, 1 - rank, 0, WORLD, &requests[AT_ONCE + i]);
    }
    REQUIRE(pthread_create(&other, NULL, wait_for, requests) == 0);
    pthread_join(other, NULL);
}

static void polls(void)
{
    int flag;

    for (int i = 0; i < 100000; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, WORLD, &flag, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    for (int i = 0; i < 10; i++) {
        MPI_Improbe(MPI_ANY_SOURCE, 0, WORLD, &flag, &(MPI_Message){0}, MPI_STATUS_IGNORE);
        usleep(10000);
    }
}

static void killed(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1) {
        MPI_Ssend(out, 7, MPI_BYTE, 0, 0, WORLD);
        usleep(100000);
        raise(SIGKILL);
    }
    for (;;)
        MPI_Recv(in, 7, MPI_BYTE, 1, 0, WORLD, MPI_STATUS_IGNORE);
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "handed_over"))
        MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &(int){0});
    else
        MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    run_case((struct named_case[]){CASE(completions),
                                   CASE(oddities),
                                   CASE(withdrawn_sends),
                                   CASE(communicators),
                                   CASE(collectives),
                                   CASE(neighbours),
                                   CASE(windows_and_files),
                                   CASE(little_of_everything),
                                   CASE(over_two_gigabytes),
                                   CASE(version_4),
                                   CASE(callback),
                                   CASE(handed_over),
                                   CASE(polls),
                                   CASE(killed),
                                   {0}},
             argc, argv);
    return MPI_Finalize();
}
