/* Wrappers for every form of MPI_Wait and MPI_Test. */
#include "grm/mpi/transfer.h"

#include <stdlib.h>

enum { FEW = 16 };

struct slot {
    MPI_Request request;      /* MPI overwrites the program's copy */
    struct transfer transfer; /* taken beforehand, only when threads run concurrently */
};

/* One call that may complete some of `count` requests. */
struct completion {
    bool polls;
    uint64_t start, end;
    int count; /* 0 if they cannot be followed */
    struct slot *slots;
    MPI_Status *statuses; /* to pass to MPI */
    void *allocated;
    struct slot few_slots[FEW];
    MPI_Status few_statuses[FEW];
};

static bool allocate(struct completion *self, int count, MPI_Status **own_statuses)
{
    self->allocated = malloc((size_t)count * (sizeof *self->slots + sizeof **own_statuses));
    if (!self->allocated) {
        recorder_lose();
        return false;
    }
    self->slots = self->allocated;
    *own_statuses = (MPI_Status *)(self->slots + count);
    return true;
}

static inline void begin(struct completion *self, bool polls, int count,
                         const MPI_Request *requests, MPI_Status *statuses, bool ignored)
{
    MPI_Status *own_statuses = self->few_statuses;

    self->polls = polls;
    self->slots = self->few_slots;
    self->allocated = NULL;
    if (polls)
        self->start = recorder_hold();
    else
        wrap_begin(RECORDER_NOW);
    self->count = requests && (count <= FEW || allocate(self, count, &own_statuses)) ? count : 0;
    self->statuses = ignored && self->count == count ? own_statuses : statuses;
    for (int i = 0; i < self->count; i++) {
        self->slots[i].request = requests[i];
        if (wrap_concurrent)
            self->slots[i].transfer = transfer_take(HANDLE(requests[i]));
    }
}

static inline void complete(struct completion *self, int index, const MPI_Status *status, int error)
{
    if (index < 0 || index >= self->count || error == MPI_ERR_PENDING)
        return;

    struct slot *slot = &self->slots[index];
    struct transfer *transfer =
        wrap_concurrent ? &slot->transfer : transfer_find(HANDLE(slot->request));
    if (!transfer || !transfer->group)
        return;
    transfer_complete(transfer, status, error, self->end);
    if (transfer->persistent)
        return;
    if (wrap_concurrent) {
        transfer_drop(*transfer);
        transfer->group = NULL;
    } else {
        transfer_remove(transfer);
    }
}

static void complete_each(struct completion *self, int result, int done, const int *indices)
{
    for (int i = 0; i < done && i < self->count; i++) {
        const MPI_Status *status = &self->statuses[i];

        complete(self, indices ? indices[i] : i, status,
                 result == MPI_ERR_IN_STATUS ? status->MPI_ERROR : result);
    }
}

/* After an error that is not about a request, MPI has written nothing. */
static inline bool has_outputs(int result)
{
    return result == MPI_SUCCESS || result == MPI_ERR_IN_STATUS ||
           transfer_consumed_message(result);
}

static inline int written(int result, const int *output)
{
    return has_outputs(result) ? *output : 0;
}

/* `done` requests have completed: those that `indices` lists, or else the first ones. */
static inline int end(struct completion *self, int result, int done, const int *indices)
{
    if (!self->polls || wrap_polled(self->start, done || result != MPI_SUCCESS)) {
        self->end = recorder_hold();
        if (has_outputs(result))
            complete_each(self, result, done, indices);
        recorder_put(self->end, RECORD_END, 0);
        recorder_release();
    }
    for (int i = 0; wrap_concurrent && i < self->count; i++)
        transfer_return(HANDLE(self->slots[i].request), self->slots[i].transfer);
    if (self->allocated)
        free(self->allocated);
    return result;
}

TRACED traced_Wait(MPI_Request *request, MPI_Status *status)
{
    struct completion self;

    begin(&self, false, 1, request, status, status == MPI_STATUS_IGNORE);
    return end(&self, PMPI_Wait(request, self.statuses), 1, NULL);
}

TRACED traced_Waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    struct completion self;

    begin(&self, false, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
    return end(&self, PMPI_Waitall(count, requests, self.statuses), count, NULL);
}

TRACED traced_Waitany(int count, MPI_Request *requests, int *which, MPI_Status *status)
{
    struct completion self;

    begin(&self, false, count, requests, status, status == MPI_STATUS_IGNORE);
    return end(&self, PMPI_Waitany(count, requests, which, self.statuses), 1, which);
}

TRACED traced_Waitsome(int count, MPI_Request *requests, int *outcount, int *indices,
                       MPI_Status *statuses)
{
    struct completion self;

    begin(&self, false, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);

    int result = PMPI_Waitsome(count, requests, outcount, indices, self.statuses);
    return end(&self, result, written(result, outcount), indices);
}

TRACED traced_Test(MPI_Request *request, int *flag, MPI_Status *status)
{
    struct completion self;

    begin(&self, true, 1, request, status, status == MPI_STATUS_IGNORE);

    int result = PMPI_Test(request, flag, self.statuses);
    return end(&self, result, written(result, flag) != 0, NULL);
}

TRACED traced_Testall(int count, MPI_Request *requests, int *flag, MPI_Status *statuses)
{
    struct completion self;

    begin(&self, true, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);

    int result = PMPI_Testall(count, requests, flag, self.statuses);
    return end(&self, result, written(result, flag) ? count : 0, NULL);
}

TRACED traced_Testany(int count, MPI_Request *requests, int *which, int *flag, MPI_Status *status)
{
    struct completion self;

    begin(&self, true, count, requests, status, status == MPI_STATUS_IGNORE);

    int result = PMPI_Testany(count, requests, which, flag, self.statuses);
    return end(&self, result, written(result, flag) && *which != MPI_UNDEFINED, which);
}

TRACED traced_Testsome(int count, MPI_Request *requests, int *outcount, int *indices,
                       MPI_Status *statuses)
{
    struct completion self;

    begin(&self, true, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);

    int result = PMPI_Testsome(count, requests, outcount, indices, self.statuses);
    int done = written(result, outcount);
    return end(&self, result, done == MPI_UNDEFINED ? 0 : done, indices);
}
