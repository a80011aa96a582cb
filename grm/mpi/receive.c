/* Wrappers for the calls that post, probe for and start transfers. */
#include "grm/mpi/transfer.h"

/* Only the status says what was received, so there must be one. */
#define STATUS_OR_OWN(status) ((status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))

static inline int end_receive(const struct transfer *receive, const MPI_Status *status, int result)
{
    if (!receive->group)
        return wrap_end(result);
    transfer_finish(receive, status, result, RECORDER_NOW, RECORD_CLOSES);
    return result;
}

/* All inline, or the transfer is copied through memory, and reading it back waits for MPI's stores.
 */
__attribute__((flatten)) int traced_Recv(void *recvbuf, int count, MPI_Datatype type, int source,
                                         int tag, MPI_Comm comm, MPI_Status *status)
{
    struct transfer receive = transfer_receive(source, tag, comm);

    status = STATUS_OR_OWN(status);
    transfer_begin(&receive, CALL_Recv);
    return end_receive(&receive, status,
                       PMPI_Recv(recvbuf, count, type, source, tag, comm, status));
}

static struct transfer begin_exchange(enum call call, struct transfer send, struct transfer receive)
{
    transfer_begin(&send, call);
    transfer_start(&receive, RECORDER_NOW);
    return receive;
}

int traced_Sendrecv(const void *sendbuf, int sendcount, MPI_Datatype sendtype, int dest,
                    int sendtag, void *recvbuf, int recvcount, MPI_Datatype recvtype, int source,
                    int recvtag, MPI_Comm comm, MPI_Status *status)
{
    struct transfer receive =
        begin_exchange(CALL_Sendrecv, transfer_send(sendcount, sendtype, dest, sendtag, comm),
                       transfer_receive(source, recvtag, comm));

    status = STATUS_OR_OWN(status);
    return end_receive(&receive, status,
                       PMPI_Sendrecv(sendbuf, sendcount, sendtype, dest, sendtag, recvbuf,
                                     recvcount, recvtype, source, recvtag, comm, status));
}

int traced_Sendrecv_replace(void *recvbuf, int count, MPI_Datatype type, int dest, int sendtag,
                            int source, int recvtag, MPI_Comm comm, MPI_Status *status)
{
    struct transfer receive =
        begin_exchange(CALL_Sendrecv_replace, transfer_send(count, type, dest, sendtag, comm),
                       transfer_receive(source, recvtag, comm));

    status = STATUS_OR_OWN(status);
    return end_receive(
        &receive, status,
        PMPI_Sendrecv_replace(recvbuf, count, type, dest, sendtag, source, recvtag, comm, status));
}

/* A receive that MPI refused is recorded as cancelled. */
static int end_post(struct transfer receive, const MPI_Request *request, int result)
{
    if (result != MPI_SUCCESS)
        return end_receive(&receive, &(MPI_Status){0}, result);
    transfer_keep(HANDLE(*request), receive);
    return wrap_end(result);
}

int traced_Irecv(void *recvbuf, int count, MPI_Datatype type, int source, int tag, MPI_Comm comm,
                 MPI_Request *request)
{
    struct transfer receive = transfer_receive(source, tag, comm);

    transfer_number(&receive);
    transfer_begin(&receive, CALL_Irecv);
    return end_post(receive, request, PMPI_Irecv(recvbuf, count, type, source, tag, comm, request));
}

int traced_Recv_init(void *recvbuf, int count, MPI_Datatype type, int source, int tag,
                     MPI_Comm comm, MPI_Request *request)
{
    wrap_begin(CALL_Recv_init, RECORDER_NOW);

    struct transfer receive = transfer_receive(source, tag, comm);
    int result = PMPI_Recv_init(recvbuf, count, type, source, tag, comm, request);
    receive.persistent = true;
    if (result == MPI_SUCCESS)
        transfer_keep(HANDLE(*request), receive);
    return wrap_end(result);
}

static void begin_starting(enum call call, int count, const MPI_Request *requests)
{
    uint64_t ticks = recorder_hold();

    wrap_begin(call, ticks);
    for (int i = 0; requests && i < count; i++) {
        struct transfer transfer = transfer_take(HANDLE(requests[i]));

        transfer_number(&transfer);
        transfer_start(&transfer, ticks);
        transfer_return(HANDLE(requests[i]), transfer);
    }
    recorder_release();
}

int traced_Start(MPI_Request *request)
{
    begin_starting(CALL_Start, 1, request);
    return wrap_end(PMPI_Start(request));
}

int traced_Startall(int count, MPI_Request *requests)
{
    begin_starting(CALL_Startall, count, requests);
    return wrap_end(PMPI_Startall(count, requests));
}

int traced_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    uint64_t start = recorder_hold();
    int result = PMPI_Iprobe(source, tag, comm, flag, status);

    return wrap_polled(CALL_Iprobe, start, result != MPI_SUCCESS || *flag) ? wrap_end(result)
                                                                           : result;
}

/* A matched probe takes its message's place in the order, so it counts as the post. */
static int end_matched_probe(MPI_Comm comm, const MPI_Message *message, const MPI_Status *status,
                             int result)
{
    if (result == MPI_SUCCESS) {
        struct transfer receive = transfer_receive(status->MPI_SOURCE, status->MPI_TAG, comm);

        transfer_number(&receive);
        transfer_start(&receive, RECORDER_NOW);
        transfer_keep(HANDLE(*message), receive);
    }
    return wrap_end(result);
}

int traced_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    status = STATUS_OR_OWN(status);
    wrap_begin(CALL_Mprobe, RECORDER_NOW);
    return end_matched_probe(comm, message, status,
                             PMPI_Mprobe(source, tag, comm, message, status));
}

int traced_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                   MPI_Status *status)
{
    status = STATUS_OR_OWN(status);

    uint64_t start = recorder_hold();
    int result = PMPI_Improbe(source, tag, comm, flag, message, status);
    if (!wrap_polled(CALL_Improbe, start, result != MPI_SUCCESS || *flag))
        return result;
    return end_matched_probe(comm, message, status, result);
}

static struct transfer begin_matched_receive(enum call call, const MPI_Message *message)
{
    wrap_begin(call, RECORDER_NOW);
    return message ? transfer_take(HANDLE(*message)) : (struct transfer){0};
}

int traced_Mrecv(void *recvbuf, int count, MPI_Datatype type, MPI_Message *message,
                 MPI_Status *status)
{
    struct transfer receive = begin_matched_receive(CALL_Mrecv, message);

    status = STATUS_OR_OWN(status);

    int result = end_receive(&receive, status, PMPI_Mrecv(recvbuf, count, type, message, status));
    transfer_drop(receive);
    return result;
}

int traced_Imrecv(void *recvbuf, int count, MPI_Datatype type, MPI_Message *message,
                  MPI_Request *request)
{
    struct transfer receive = begin_matched_receive(CALL_Imrecv, message);
    int result = end_post(receive, request, PMPI_Imrecv(recvbuf, count, type, message, request));

    transfer_drop(receive);
    return result;
}

/* A receive that is freed before it completes stays posted in the trace: its end is unknown. */
int traced_Request_free(MPI_Request *request)
{
    wrap_begin(CALL_Request_free, RECORDER_NOW);

    struct transfer transfer = request ? transfer_take(HANDLE(*request)) : (struct transfer){0};
    MPI_Status status;
    int complete = false;
    if (transfer.group && transfer.active && !transfer.sends)
        PMPI_Request_get_status(*request, &complete, &status);
    if (complete)
        transfer_finish(&transfer, &status, MPI_SUCCESS, RECORDER_NOW, 0);
    transfer_drop(transfer);
    return wrap_end(PMPI_Request_free(request));
}
