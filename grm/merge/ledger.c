#include "grm/merge/ledger.h"

#include "grm/link/job.h"

static bool read_constant(const struct frame *frame, const char *name, int64_t *value)
{
    const struct frame_column *column = frame_find_column(frame, name);

    *value = column ? column->min : 0;
    return frame_column_has_values(column) && column->min == column->max && column->min >= 0 &&
           column->min < INT64_MAX;
}

bool frame_monitor(const struct frame *frame, int64_t *monitor)
{
    return read_constant(frame, MONITOR_COLUMN, monitor);
}

int64_t ledger_gap(const struct ledger *ledger, const struct frame *frame)
{
    int64_t monitor, batch;

    if (!frame_monitor(frame, &monitor) || !read_constant(frame, BATCH_COLUMN, &batch))
        return 0;

    const int64_t *next = map_find(&ledger->next, &monitor, sizeof monitor);
    return MAX(batch - (next ? *next : 0), -1);
}

bool ledger_note(struct ledger *ledger, const struct frame *frame)
{
    int64_t monitor, batch;

    if (!frame_monitor(frame, &monitor) || !read_constant(frame, BATCH_COLUMN, &batch))
        return true;

    int64_t *next = map_obtain(&ledger->next, &monitor, sizeof monitor, sizeof *next);
    if (next)
        *next = batch + 1;
    return next;
}
