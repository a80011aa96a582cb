/* The wrappers that calls.h describes in full. */
#include "grm/mpi/parameters.h"
#include "grm/mpi/transfer.h"

bool wrap_concurrent;
pthread_mutex_t wrap_mutex = PTHREAD_MUTEX_INITIALIZER;

/* `stride` is 0 if all peers share one type. */
#define size_of_all(peers, counts, types, stride) \
    ({ \
        int64_t size = 0; \
        for (int i = 0, end = (peers); i < end; i++) \
            size += size_of((counts)[i], (types)[i * (stride)]); \
        size; \
    })

/* Those that this process sends to. */
static int neighbours_of(MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, count = 0, rank, unused;

    PMPI_Topo_test(comm, &topology);
    PMPI_Comm_rank(comm, &rank);
    if (topology == MPI_CART)
        PMPI_Cartdim_get(comm, &count);
    else if (topology == MPI_GRAPH)
        PMPI_Graph_neighbors_count(comm, rank, &count);
    else if (topology == MPI_DIST_GRAPH)
        PMPI_Dist_graph_neighbors_count(comm, &unused, &count, &unused);
    return topology == MPI_CART ? 2 * count : count;
}

#define NO_ROOT INT32_MAX

static inline void begin_collective(struct group *group, int root, int64_t bytes)
{
    if (group)
        wrap_begin_operation(
            (struct envelope){root == MPI_ROOT ? group_world.rank : group_peer(group, root),
                              RECORD_NONE, group->id, bytes, group->collectives++});
    else
        wrap_begin(RECORDER_NOW);
}

/* Inline, or the transfer is copied through memory, and reading it back waits for MPI's stores. */
__attribute__((always_inline)) static inline int end_receive(const struct transfer *receive,
                                                             const MPI_Status *status, int result)
{
    if (!receive->group)
        return wrap_end(result);
    transfer_finish(receive, status, result, RECORDER_NOW, RECORD_CLOSES);
    return result;
}

/* A receive that MPI refused is recorded as cancelled. */
static inline int end_post(struct transfer receive, const MPI_Request *request, int result)
{
    if (result != MPI_SUCCESS)
        return end_receive(&receive, &(MPI_Status){0}, result);
    transfer_keep(HANDLE(*request), receive);
    return wrap_end(result);
}

/* So is a send. `request` is NULL for a blocking one. */
static inline int end_send(struct transfer send, const MPI_Request *request, int result)
{
    send.active = true;
    if (result != MPI_SUCCESS && send.group)
        transfer_withdraw(&send, RECORDER_NOW);
    else if (request)
        transfer_keep(HANDLE(*request), send);
    return wrap_end(result);
}

static int end_persistent(struct transfer transfer, const MPI_Request *request, int result)
{
    transfer.persistent = true;
    if (result == MPI_SUCCESS)
        transfer_keep(HANDLE(*request), transfer);
    return wrap_end(result);
}

static inline void begin_exchange(struct transfer send, const struct transfer *receive)
{
    uint64_t ticks = recorder_hold();

    wrap_begin(ticks);
    transfer_start(&send, ticks);
    transfer_start(receive, ticks);
    recorder_release();
}

static struct transfer begin_matched_receive(const MPI_Message *message)
{
    wrap_begin(RECORDER_NOW);
    return message ? transfer_take(HANDLE(*message)) : (struct transfer){0};
}

#define WRAPPER(name, parameters) TRACED JOIN(traced_, name) PARAMETERS(TYPED, parameters)
#define REAL(name, parameters) JOIN(PMPI_, name) parameters
#define FAST __attribute__((flatten))

#define BLOCK(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin(RECORDER_NOW); \
        return wrap_end(REAL(name, parameters)); \
    }

#define POLL(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        uint64_t start = recorder_hold(); \
        int result = REAL(name, parameters); \
        return wrap_polled(start, result != MPI_SUCCESS || *flag) ? wrap_end(result) : result; \
    }

#define MOVE(name, parameters, bytes) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin_operation((struct envelope){RECORD_NONE, RECORD_NONE, COMM_NONE, bytes, -1}); \
        return wrap_end(REAL(name, parameters)); \
    }

#define SEND(name, parameters) ANY_SEND(name, parameters, NULL)
#define POSTED_SEND(name, parameters) ANY_SEND(name, parameters, request)
#define ANY_SEND(name, parameters, its_request) \
    FAST WRAPPER(name, parameters) \
    { \
        struct transfer send = transfer_send(count, type, dest, tag, comm); \
        transfer_begin(&send); \
        return end_send(send, its_request, REAL(name, parameters)); \
    }

#define PERSISTENT_SEND(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin(RECORDER_NOW); \
        return end_persistent(transfer_send(count, type, dest, tag, comm), request, \
                              REAL(name, parameters)); \
    }

#define RECEIVE(name, parameters) \
    FAST WRAPPER(name, parameters) \
    { \
        struct transfer receive = transfer_receive(source, tag, comm); \
        status = STATUS_OR_OWN(status); \
        transfer_begin(&receive); \
        return end_receive(&receive, status, REAL(name, parameters)); \
    }

#define POST(name, parameters) \
    FAST WRAPPER(name, parameters) \
    { \
        struct transfer receive = transfer_receive(source, tag, comm); \
        transfer_number(&receive); \
        transfer_begin(&receive); \
        return end_post(receive, request, REAL(name, parameters)); \
    }

#define PERSISTENT_RECEIVE(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin(RECORDER_NOW); \
        return end_persistent(transfer_receive(source, tag, comm), request, \
                              REAL(name, parameters)); \
    }

#define MATCHED_RECEIVE(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        struct transfer receive = begin_matched_receive(message); \
        status = STATUS_OR_OWN(status); \
        int result = end_receive(&receive, status, REAL(name, parameters)); \
        transfer_drop(receive); \
        return result; \
    }

#define MATCHED_POST(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        struct transfer receive = begin_matched_receive(message); \
        int result = end_post(receive, request, REAL(name, parameters)); \
        transfer_drop(receive); \
        return result; \
    }

#define EXCHANGE(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        struct transfer receive = transfer_receive(source, recvtag, comm); \
        status = STATUS_OR_OWN(status); \
        begin_exchange(transfer_send(count, type, dest, sendtag, comm), &receive); \
        return end_receive(&receive, status, REAL(name, parameters)); \
    }

#define POSTED_EXCHANGE(name, parameters) \
    WRAPPER(name, parameters) \
    { \
        struct transfer receive = transfer_receive(source, recvtag, comm); \
        receive.lacks_status = true; \
        transfer_number(&receive); \
        begin_exchange(transfer_send(count, type, dest, sendtag, comm), &receive); \
        return end_post(receive, request, REAL(name, parameters)); \
    }

/* A negative root is on the root's side of an inter-communicator, where it has no share. */
#define COLLECTIVE(name, parameters, root, bytes) \
    WRAPPER(name, parameters) \
    { \
        struct group *group = group_of(comm); \
        begin_collective(group, root, group && (root) >= 0 ? (bytes) : 0); \
        return wrap_end(REAL(name, parameters)); \
    }

/* `parent` and `tag` are the same in all members of *newcomm. */
#define CONSTRUCTOR(name, parameters, parent, tag) \
    WRAPPER(name, parameters) \
    { \
        wrap_begin(RECORDER_NOW); \
        int result = REAL(name, parameters); \
        if (result == MPI_SUCCESS) \
            group_create(*newcomm, *newcomm, parent, tag); \
        return wrap_end(result); \
    }

/* These are written by hand, in the other files. */
#define CUSTOM(name, parameters)
#include "grm/mpi/calls.h"
