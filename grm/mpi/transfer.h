/* Sends and receives as the trace records them, and those that are still under way. */
#pragma once

#include "grm/mpi/group.h"

/* A send or a receive that has a request. A send is followed only in case it is cancelled. */
struct transfer {
    struct group *group; /* NULL if there is nothing to record */
    struct envelope envelope;
    bool persistent, sends, active;
    bool lacks_status; /* MPICH leaves that of MPI_Isendrecv unwritten */
};

static inline struct transfer transfer_send(int64_t count, MPI_Datatype type, int dest, int tag,
                                            MPI_Comm comm)
{
    struct group *group = group_of(comm);
    int32_t peer = group_peer(group, dest);

    if (peer == RECORD_NONE || tag < 0)
        return (struct transfer){0};
    return (struct transfer){
        group, {peer, tag, group->id, size_of(count, type), -1}, .sends = true};
}

static inline struct transfer transfer_receive(int source, int tag, MPI_Comm comm)
{
    struct group *group = group_of(comm);
    int32_t peer = group_peer(group, source);

    if (!group || (peer == RECORD_NONE && source != MPI_ANY_SOURCE))
        return (struct transfer){0};
    return (struct transfer){
        .group = group,
        .envelope = {peer, tag == MPI_ANY_TAG ? RECORD_NONE : tag, group->id, -1, -1}};
}

/* Records the send or the post, in a block that has begun. */
static inline void transfer_start(const struct transfer *transfer, uint64_t ticks)
{
    if (transfer->group)
        recorder_put_message(ticks, transfer->sends ? RECORD_SEND : RECORD_POST,
                             transfer->envelope);
}

/* The same, as the beginning of the call's block. */
static inline void transfer_begin(const struct transfer *transfer)
{
    unsigned kind = transfer->sends ? RECORD_SEND : RECORD_POST;

    if (transfer->group)
        recorder_put_message(RECORDER_NOW, record_what(kind | RECORD_OPENS, grmtrace_private_call),
                             transfer->envelope);
    else
        wrap_begin(RECORDER_NOW);
}

bool transfer_consumed_message(int error);
/* Until then, no status need be asked whether it was. */
extern atomic_bool transfer_any_cancelled;

/* Records how a receive ended. `flags` is 0, or RECORD_CLOSES to end the call's block too. */
static inline void transfer_finish(const struct transfer *transfer, const MPI_Status *status,
                                   int error, uint64_t ticks, unsigned flags)
{
    struct envelope envelope = transfer->envelope;
    int cancelled = error != MPI_SUCCESS && !transfer_consumed_message(error);
    MPI_Count bytes = 0;

    if (!cancelled && envelope.request >= 0 && transfer_any_cancelled && !transfer->lacks_status)
        PMPI_Test_cancelled(status, &cancelled);

    if (!cancelled && !transfer->lacks_status) {
        LARGE_COUNT(PMPI_Get_elements)(status, MPI_BYTE, &bytes);
        envelope = (struct envelope){group_peer(transfer->group, status->MPI_SOURCE),
                                     status->MPI_TAG, envelope.comm, bytes, envelope.request};
    }
    cancelled |= envelope.peer == RECORD_NONE || envelope.tag == RECORD_NONE;
    recorder_put_message(ticks, (cancelled ? RECORD_CANCEL : RECORD_RECEIVE) | flags, envelope);
}

/* Records that a send has no message after all. */
static inline void transfer_withdraw(const struct transfer *send, uint64_t ticks)
{
    recorder_put_message(ticks, RECORD_CANCEL, send->envelope);
}

/* For either kind, once its request has completed. */
static inline void transfer_complete(struct transfer *transfer, const MPI_Status *status, int error,
                                     uint64_t ticks)
{
    int cancelled = false;

    if (transfer->active && !transfer->sends)
        transfer_finish(transfer, status, error, ticks, 0);
    else if (transfer->active && transfer_any_cancelled && error == MPI_SUCCESS)
        PMPI_Test_cancelled(status, &cancelled);
    if (cancelled)
        transfer_withdraw(transfer, ticks);
    transfer->active = false;
}

/* Gives a receive the number that ties its post to its end. */
void transfer_number(struct transfer *transfer);

/* Transfers under way are found by their request or message. MPI may give out a handle again as
 * soon as it is finished with, so take the transfer out before another thread can see that. */
void transfer_keep(const void *handle, struct transfer transfer);
struct transfer transfer_take(const void *handle);
/* For a transfer that was taken: puts it back, or lets go of it. */
void transfer_return(const void *handle, struct transfer transfer);
void transfer_drop(struct transfer transfer);
/* While no other thread can be in MPI, one can be used where it lies, and then be let go of. */
struct transfer *transfer_find(const void *handle);
void transfer_remove(struct transfer *found);

/* Handles are pointers in one MPI, and integers in another. */
#define HANDLE(handle) ((const void *)(uintptr_t)(handle))

/* Only the status says what was received, so there must be one. */
#define STATUS_OR_OWN(status) ((status) == MPI_STATUS_IGNORE ? &(MPI_Status){0} : (status))
