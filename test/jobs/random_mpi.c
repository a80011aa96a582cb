/* random_mpi SEED THREADS ROUNDS: a random, legal MPI program. All ranks draw the same plan. Each
 * message has a size of its own, and says in its payload who sent it. The truth goes in two tables:
 * Sending, just before each send, and Got, for each message that a call has completed. */
#include "test/programs/cases.h"

#include <grmtrace.h>
#include <mpi.h>
#include <pthread.h>
#include <stdbool.h>

enum { COMMS = 3, MESSAGES = 24, MAX_THREADS = 4, MAX_BYTES = 1 << 16 };
enum posting { EXACT, ANY_SOURCE, ANY_TAG, ONE_CHANNEL, POSTINGS };

struct payload {
    int sender, tag, bytes;
};

struct plan {
    int from, to, tag;
};

struct player {
    int number, calls;
    unsigned common, own; /* states of the dice that all ranks share, and of this one's */
    MPI_Comm comms[COMMS];
    MPI_Request sends[MESSAGES], receives[MESSAGES];
    int send_count, receive_count;
    int out[MESSAGES][MAX_BYTES / sizeof(int)], in[MESSAGES][MAX_BYTES / sizeof(int)];
};

static int rank, threads, rounds;
static MPI_Comm crowded;

static int roll(unsigned *dice, int sides)
{
    return rand_r(dice) / 8 % sides;
}

static void begin_call(struct player *self)
{
    GRM_ROW("Waiting(Call)", ++self->calls);
}

static void got(struct player *self, int slot)
{
    const struct payload *payload = (struct payload *)self->in[slot];

    GRM_ROW("Got(Call, Sender, Tag, Bytes)", self->calls, payload->sender, payload->tag,
            payload->bytes);
}

static void send_one(struct player *self, MPI_Comm comm, struct plan plan, int round, int slot)
{
    int bytes = 16 + (round * MESSAGES + slot) * threads + self->number;
    MPI_Request *request = &self->sends[self->send_count++];
    int form = roll(&self->own, 3);

    REQUIRE(bytes <= MAX_BYTES);
    *(struct payload *)self->out[slot] = (struct payload){rank, plan.tag, bytes};
    GRM_ROW("Sending(Bytes)", bytes);
    (form == 0 ? MPI_Isend
     : form == 1
         ? MPI_Issend
         : MPI_Send_init)(self->out[slot], bytes, MPI_BYTE, plan.to, plan.tag, comm, request);
    if (form == 2)
        MPI_Start(request);
}

static void post(struct player *self, MPI_Comm comm, int source, int tag)
{
    int slot = self->receive_count++;

    if (roll(&self->own, 4)) {
        MPI_Irecv(self->in[slot], MAX_BYTES, MPI_BYTE, source, tag, comm, &self->receives[slot]);
    } else {
        MPI_Recv_init(self->in[slot], MAX_BYTES, MPI_BYTE, source, tag, comm,
                      &self->receives[slot]);
        MPI_Startall(1, &self->receives[slot]);
    }
}

static void receive_any(struct player *self, MPI_Comm comm)
{
    int *buffer = self->in[MESSAGES - 1], form = roll(&self->own, 3), flag = 0;
    MPI_Message message;
    MPI_Request request;

    begin_call(self);
    if (form == 0) {
        MPI_Recv(buffer, MAX_BYTES, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    } else if (form == 1) {
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(buffer, MAX_BYTES, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    } else {
        while (!flag)
            MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &flag, &message, MPI_STATUS_IGNORE);
        MPI_Imrecv(buffer, MAX_BYTES, MPI_BYTE, &message, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    got(self, MESSAGES - 1);
}

/* Returns how many it has put in `slots`. The single forms take the last, against MPI's order. */
static int try_completing(int form, MPI_Request *requests, int count, int *slots)
{
    int done = 1;

    for (int i = 0; i < count; i++)
        slots[i] = count - 1 - i;
    switch (form) {
    case 0:
        MPI_Wait(&requests[count - 1], MPI_STATUS_IGNORE);
        return 1;
    case 1:
        MPI_Test(&requests[count - 1], &done, MPI_STATUS_IGNORE);
        return done;
    case 2:
        MPI_Waitany(count, requests, slots, MPI_STATUS_IGNORE);
        return 1;
    case 3:
        MPI_Testany(count, requests, slots, &done, MPI_STATUS_IGNORE);
        return done;
    case 4:
    case 5:
        (form == 4 ? MPI_Waitsome : MPI_Testsome)(count, requests, &done, slots,
                                                  MPI_STATUSES_IGNORE);
        return done;
    case 6:
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
        return count;
    default:
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
        return done ? count : 0;
    }
}

static void free_if_persistent(MPI_Request *request)
{
    if (*request != MPI_REQUEST_NULL)
        MPI_Request_free(request);
}

static void complete_all(struct player *self)
{
    for (int count = self->receive_count, slots[MESSAGES] = {0}; count;) {
        bool pending[MESSAGES] = {0};
        int form = roll(&self->own, 8), done = 0;

        for (int i = 0; i < count; i++)
            pending[i] = self->receives[i] != MPI_REQUEST_NULL;
        begin_call(self);
        while (!done)
            done = try_completing(form, self->receives, count, slots);
        for (int i = 0; i < done; i++) {
            if (pending[slots[i]])
                got(self, slots[i]);
            free_if_persistent(&self->receives[slots[i]]);
        }
        while (count && self->receives[count - 1] == MPI_REQUEST_NULL)
            count--;
    }
    MPI_Waitall(self->send_count, self->sends, MPI_STATUSES_IGNORE);
    while (self->send_count)
        free_if_persistent(&self->sends[--self->send_count]);
    self->receive_count = 0;
}

/* Narrow posts come before wide ones, or a message might find none, unless all are on one channel.
 */
static void play_round(struct player *self, MPI_Comm comm, int round, enum posting posting)
{
    struct plan plans[MESSAGES - 1];
    int own, size, wide = 0;

    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    for (int i = 0; i < MESSAGES - 1; i++) {
        struct plan *plan = &plans[i];
        bool one = posting == ONE_CHANNEL;

        plan->to = roll(&self->common, size);
        plan->from = one ? (plan->to + 1) % size : roll(&self->common, size);
        plan->tag = one ? 1 : roll(&self->common, 2);
        if (plan->to == own && roll(&self->own, 4) == 0)
            wide++;
        else if (plan->to == own)
            post(self, comm,
                 posting == ANY_SOURCE || (one && roll(&self->own, 2)) ? MPI_ANY_SOURCE
                                                                       : plan->from,
                 posting == ANY_TAG || (one && roll(&self->own, 2)) ? MPI_ANY_TAG : plan->tag);
    }
    for (int i = 0; i < MESSAGES - 1; i++)
        if (plans[i].from == own)
            send_one(self, comm, plans[i], round, i);
    while (wide--)
        receive_any(self, comm);
    complete_all(self);
}

/* In the last rounds all threads race on the same channels. */
static void *play(void *context)
{
    struct player *self = context;

    for (int round = 0; round < rounds; round++) {
        MPI_Comm comm = self->comms[roll(&self->common, COMMS)];

        play_round(self, comm, round, roll(&self->common, POSTINGS));
        MPI_Barrier(comm);
    }
    for (int round = rounds; threads > 1 && round < rounds + 2; round++)
        play_round(self, crowded, round, ONE_CHANNEL);
    return NULL;
}

int main(int argc, char **argv)
{
    static struct player players[MAX_THREADS];
    pthread_t ids[MAX_THREADS] = {0};
    int provided;

    REQUIRE(argc == 4);
    unsigned seed = (unsigned)strtoul(argv[1], NULL, 10);
    threads = (int)strtol(argv[2], NULL, 10);
    rounds = (int)strtol(argv[3], NULL, 10);
    MPI_Init_thread(&argc, &argv, threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &crowded);
    for (int i = 0; i < threads; i++) {
        struct player *player = &players[i];

        player->number = i;
        player->common = seed * 31 + (unsigned)i;
        player->own = player->common * 17 + (unsigned)rank;
        MPI_Comm_dup(MPI_COMM_WORLD, &player->comms[0]);
        MPI_Comm_split(MPI_COMM_WORLD, 0, roll(&player->own, 100), &player->comms[1]);
        MPI_Comm_split(player->comms[1], 0, -rank, &player->comms[2]);
    }
    for (int i = 1; i < threads; i++)
        REQUIRE(pthread_create(&ids[i], NULL, play, &players[i]) == 0);
    play(players);
    for (int i = 1; i < threads; i++)
        pthread_join(ids[i], NULL);
    return MPI_Finalize();
}
