#include "grm/merge/totals.h"

#include "grm/merge/replay.h"

int tally_add(struct tally *tally, struct frame *frame, bool written, struct error *err)
{
    int table = grm_table_named(frame->label.table);

    if (table == TABLE_Event || table == TABLE_UserEvent)
        *(written ? &tally->events : &tally->unwritten_events) += frame->rows;
    if (table == TABLE_Clock) {
        const struct frame_column *error = frame_find_column(frame, "ErrorNs");

        tally->has_other_clocks |= !frame_column_has_values(error) || error->max;
    }
    tally->processes.table = grm_table(TABLE_Process);
    return table == TABLE_Process ? latest_add(&tally->processes, frame, err) : 0;
}

static bool is_whole(const struct tally *tally)
{
    uint64_t balance = 0;

    MAP_EACH (struct latest_row, row, &tally->processes.rows) {
        if (integer_or_none(row->values[Process_Lost]) != 0)
            return false;
        balance += (uint64_t)integer_or_none(row->values[Process_Balance]);
    }
    return !balance && !tally->unwritten_events && !tally->missing_frames;
}

static bool count_event(void *context, const struct event *event)
{
    if (event->kind == EVENT_LOST)
        ((struct totals *)context)->lost += (size_t)event_count(event, 1);
    return true;
}

static bool count_message(void *context, const struct message *message)
{
    ((struct totals *)context)->unmatched += !message->send.thread || !message->receive.thread;
    return true;
}

/* The writer has already said what went wrong. */
static void ignore_warning(const char *warning)
{
    (void)warning;
}

int tally_total(const struct tally *tally, const char *path, struct totals *totals,
                struct error *err)
{
    *totals = (struct totals){tally->processes.rows.count, tally->events,
                              .lost = tally->unwritten_events};
    if (is_whole(tally) && !tally->has_other_clocks)
        return 0;

    struct trace *trace = trace_open(path, ignore_warning, err);
    if (!trace)
        return -1;

    MAP_EACH (struct trace_host, host, &trace->hosts) {
        bool has_events = host->own.last_event != NONE;

        totals->unsampled_clocks += has_events && !host->is_exact && !host->clock.samples.count;
        totals->clock_error = MAX(totals->clock_error, has_events ? host->clock.error : 0);
    }

    struct replay replay;
    replay_init(&replay, trace, MERGE_BY_CAUSE,
                (struct replay_listener){totals, count_event, NULL, .message = count_message});

    int status = is_whole(tally) ? 0 : replay_run(&replay, err);
    replay_free(&replay);
    trace_close(trace);
    return status;
}

void tally_free(struct tally *tally)
{
    latest_free(&tally->processes);
}
