#include "grm/merge/totals.h"

#include "grm/merge/replay.h"

/* The frames that are missing cannot say how many rows they had, but the next one can. */
static bool count_missing(struct tally *tally, const struct frame *frame, int table)
{
    int64_t key[] = {0, table};
    uint64_t *next = frame_monitor(frame, key)
                         ? map_obtain(&tally->next_rows, key, sizeof key, sizeof *next)
                         : &(uint64_t){UINT64_MAX};

    if (!next)
        return false;
    if (tally->missing_frames && frame->label.sequence > *next)
        tally->missing_events += frame->label.sequence - *next;
    *next = frame->label.sequence + frame->rows;
    return true;
}

int tally_add(struct tally *tally, struct frame *frame, bool written, struct error *err)
{
    int table = grm_table_named(frame->label.table);

    if (table == TABLE_Event || table == TABLE_UserEvent) {
        *(written ? &tally->events : &tally->unwritten_events) += frame->rows;
        if (!count_missing(tally, frame, table))
            return error_no_memory(err);
    }
    if (table == TABLE_Clock) {
        const struct frame_column *error = frame_find_column(frame, "ErrorNs");

        tally->has_other_clocks |= !frame_column_has_values(error) || error->max;
        tally->is_in_doubt &= !frame_column_has_values(frame_find_column(frame, "Running"));
    }
    tally->processes.table = grm_table(TABLE_Process);
    return table == TABLE_Process ? latest_add(&tally->processes, frame, err) : 0;
}

/* A job's first local monitor always has a last word. If that comes after the server's trouble, the
 * frames' numbers show what the trouble cost. */
void tally_note_contact(struct tally *tally, bool is_sound)
{
    tally->is_in_doubt |= !is_sound && !tally->is_cut_off;
    tally->is_cut_off = !is_sound;
}

/* One that outlived the job's command has an end, but not its own. */
static bool is_unended(const struct value *process)
{
    return process[Process_EndNs].type == VALUE_NULL ||
           (process[Process_Status].type == VALUE_TEXT &&
            !strcmp(process[Process_Status].text, process_status_names[PROCESS_UNKNOWN]));
}

int tally_check(const struct tally *tally, struct error *err)
{
    size_t unended = 0;

    MAP_EACH (struct latest_row, row, &tally->processes.rows)
        unended += is_unended(row->values);
    if (unended)
        return error_set(err, "it lacks the last events of %zu processes", unended);
    return tally->is_in_doubt ? error_set(err, "the server may have lost the job's last events")
                              : 0;
}

static bool is_whole(const struct tally *tally)
{
    uint64_t balance = 0;

    MAP_EACH (struct latest_row, row, &tally->processes.rows) {
        if (integer_or_none(row->values[Process_Lost]) != 0)
            return false;
        balance += (uint64_t)integer_or_none(row->values[Process_Balance]);
    }
    return !balance && !tally->unwritten_events && !tally->is_incomplete;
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
static void ignore_warning(const char *)
{
}

int tally_total(const struct tally *tally, const char *path, struct totals *totals,
                struct error *err)
{
    *totals = (struct totals){tally->processes.rows.count, tally->events,
                              .lost = tally->unwritten_events + tally->missing_events};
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
    totals->lost = MAX(totals->lost, (size_t)tally->is_incomplete);
    return status;
}

void tally_free(struct tally *tally)
{
    latest_free(&tally->processes);
    map_free(&tally->next_rows);
}
