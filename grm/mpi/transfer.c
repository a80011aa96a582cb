#include "grm/mpi/transfer.h"

#include <stdlib.h>

atomic_bool transfer_any_cancelled;
static int64_t request_count;

/* Open addressing, because an allocation for each request would cost more than all the rest. */
static struct slot {
    const void *handle;
    struct transfer transfer; /* has no group in an empty slot */
} *slots;
static size_t slot_mask, slots_used;

static size_t home_of(const void *handle)
{
    return (uintptr_t)handle * UINT64_C(0x9e3779b97f4a7c15) >> 32 & slot_mask;
}

static struct slot *slot_for(const void *handle)
{
    size_t at = home_of(handle);

    while (slots[at].transfer.group && slots[at].handle != handle)
        at = (at + 1) & slot_mask;
    return &slots[at];
}

static bool grow(void)
{
    size_t old_count = slots ? slot_mask + 1 : 0, count = old_count ? 2 * old_count : 64;
    struct slot *old = slots, *larger = calloc(count, sizeof *larger);

    if (!larger)
        return false;
    slots = larger;
    slot_mask = count - 1;
    for (size_t i = 0; i < old_count; i++)
        if (old[i].transfer.group)
            *slot_for(old[i].handle) = old[i];
    free(old);
    return true;
}

/* Moves back whatever had to pass the slot. */
static void vacate(size_t hole)
{
    for (size_t at = (hole + 1) & slot_mask; slots[at].transfer.group; at = (at + 1) & slot_mask) {
        if (((at - home_of(slots[at].handle)) & slot_mask) >= ((at - hole) & slot_mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole].transfer.group = NULL;
    slots_used--;
}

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
    struct slot *kept = 4 * slots_used < slot_mask || grow() ? slot_for(handle) : NULL;

    if (share)
        group_share(transfer.group);
    if (kept && !kept->transfer.group)
        slots_used++;
    else
        group_release(kept ? kept->transfer.group : transfer.group);
    if (kept)
        *kept = (struct slot){handle, transfer};
    wrap_unlock();
    if (!kept)
        recorder_lose();
}

void transfer_keep(const void *handle, struct transfer transfer)
{
    store(handle, transfer, true);
}

void transfer_return(const void *handle, struct transfer transfer)
{
    store(handle, transfer, false);
}

struct transfer *transfer_find(const void *handle)
{
    struct slot *slot = slots_used ? slot_for(handle) : NULL;

    return slot && slot->transfer.group ? &slot->transfer : NULL;
}

static size_t position_of(const struct transfer *found)
{
    return (size_t)((const char *)found - (const char *)slots) / sizeof *slots;
}

void transfer_remove(struct transfer *found)
{
    group_release(found->group);
    vacate(position_of(found));
}

struct transfer transfer_take(const void *handle)
{
    struct transfer transfer = {0};

    wrap_lock();
    const struct transfer *kept = transfer_find(handle);
    if (kept) {
        transfer = *kept;
        vacate(position_of(kept));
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
