#include "grm/mpi/transfer.h"

static struct map transfers;
static int64_t request_count;

/* A message that was too long for its buffer has still been received. */
bool transfer_consumed_message(int error)
{
    int class = MPI_SUCCESS;

    PMPI_Error_class(error, &class);
    return class == MPI_ERR_TRUNCATE;
}

void transfer_number(struct transfer *transfer)
{
    transfer->active = true;
    if (transfer->sends || !transfer->group)
        return;
    wrap_lock();
    transfer->envelope.request = request_count++;
    wrap_unlock();
}

static void store(const void *handle, struct transfer transfer, bool share)
{
    if (!transfer.group)
        return;
    wrap_lock();
    struct transfer *kept = map_obtain(&transfers, &handle, sizeof handle, sizeof *kept);

    if (share)
        group_share(transfer.group);
    group_release(kept ? kept->group : transfer.group);
    if (kept)
        *kept = transfer;
    wrap_unlock();
    if (!kept)
        wrap_lose();
}

void transfer_keep(const void *handle, struct transfer transfer)
{
    store(handle, transfer, true);
}

void transfer_return(const void *handle, struct transfer transfer)
{
    store(handle, transfer, false);
}

struct transfer transfer_take(const void *handle)
{
    struct transfer transfer = {0};

    wrap_lock();
    struct transfer *kept = map_find(&transfers, &handle, sizeof handle);
    if (kept) {
        transfer = *kept;
        map_remove(&transfers, kept);
    }
    wrap_unlock();
    return transfer;
}

void transfer_drop(struct transfer transfer)
{
    if (!transfer.group)
        return;
    wrap_lock();
    group_release(transfer.group);
    wrap_unlock();
}
