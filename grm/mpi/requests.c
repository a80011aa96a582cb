/* Wrappers for the calls that probe for, start and give up transfers. */
#include "grm/mpi/transfer.h"

static void begin_starting(int count, const MPI_Request *requests)
{
    uint64_t ticks = recorder_hold();

    wrap_begin(ticks);
    for (int i = 0; requests && i < count; i++) {
        struct transfer transfer = transfer_take(HANDLE(requests[i]));

        transfer_number(&transfer);
        transfer_start(&transfer, ticks);
        transfer_return(HANDLE(requests[i]), transfer);
    }
    recorder_release();
}

TRACED traced_Start(MPI_Request *request)
{
    begin_starting(1, request);
    return wrap_end(PMPI_Start(request));
}

TRACED traced_Startall(int count, MPI_Request *requests)
{
    begin_starting(count, requests);
    return wrap_end(PMPI_Startall(count, requests));
}

static void begin_probe(int source, int tag, MPI_Comm comm)
{
    struct transfer wanted = transfer_receive(source, tag, comm);

    if (wanted.group)
        wrap_begin_operation(wanted.envelope);
    else
        wrap_begin(RECORDER_NOW);
}

TRACED traced_Probe(int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    begin_probe(source, tag, comm);
    return wrap_end(PMPI_Probe(source, tag, comm, status));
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

TRACED traced_Mprobe(int source, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status)
{
    status = STATUS_OR_OWN(status);
    begin_probe(source, tag, comm);
    return end_matched_probe(comm, message, status,
                             PMPI_Mprobe(source, tag, comm, message, status));
}

TRACED traced_Improbe(int source, int tag, MPI_Comm comm, int *flag, MPI_Message *message,
                      MPI_Status *status)
{
    status = STATUS_OR_OWN(status);

    uint64_t start = recorder_hold();
    int result = PMPI_Improbe(source, tag, comm, flag, message, status);
    if (!wrap_polled(start, result != MPI_SUCCESS || *flag))
        return result;
    return end_matched_probe(comm, message, status, result);
}

static void complete_if_done(struct transfer *transfer, MPI_Request request)
{
    MPI_Status status;
    int is_done = false;

    if (transfer->group && transfer->active && (!transfer->sends || transfer_any_cancelled))
        PMPI_Request_get_status(request, &is_done, &status);
    if (is_done)
        transfer_complete(transfer, &status, MPI_SUCCESS, RECORDER_NOW);
}

/* A send is withdrawn at once if that can be known, or the next one's receive would be given it. */
TRACED traced_Cancel(MPI_Request *request)
{
    transfer_any_cancelled = true;
    wrap_begin(RECORDER_NOW);

    int result = PMPI_Cancel(request);
    struct transfer *transfer =
        result == MPI_SUCCESS && !wrap_concurrent ? transfer_find(HANDLE(*request)) : NULL;
    if (transfer && transfer->sends)
        complete_if_done(transfer, *request);
    return wrap_end(result);
}

/* A receive that is freed before it completes stays posted in the trace: its end is unknown. */
TRACED traced_Request_free(MPI_Request *request)
{
    wrap_begin(RECORDER_NOW);
    if (request) {
        struct transfer transfer = transfer_take(HANDLE(*request));

        complete_if_done(&transfer, *request);
        transfer_drop(transfer);
    }
    return wrap_end(PMPI_Request_free(request));
}
