#include "grm/merge/main_monitor.h"

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/log.h"

#include <sys/stat.h>
#include <unistd.h>

#define TENDING_PERIOD (200 * MILLISECOND)
#define RETRY_PAUSE (50 * MILLISECOND)
/* How long other hosts may take after the job's command has ended; and if they have kept all their
 * events until then. */
#define GRACE (4 * SECOND)
#define COLLECTION_GRACE (60 * SECOND)

int main_monitor_open(struct main_monitor *monitor, struct job_selection selection,
                      struct error *err)
{
    monitor->job = monitor->spools.job = selection.job;
    monitor->spools.owner = geteuid();
    monitor->watermark = clock_wall();
    monitor->warns_of_silence = selection.from_start;
    if (job_append_predicate(&monitor->predicate, selection.site, selection.job, selection.owner,
                             JOB_SERVER_PATIENCE, err) < 0)
        return -1;
    monitor->collector = (struct collector){selection.site, selection.job, monitor->predicate.data,
                                            .spool = monitor->spools.folder};
    return job_subscriber_open(&monitor->subscriber, selection.site, monitor->predicate.data,
                               TABLE_Job, LAST_PUBLISHED_TABLE,
                               selection.from_start ? JOB_RETENTION_SECONDS : 0, err);
}

void main_monitor_cannot_write(struct main_monitor *monitor, const struct error *why)
{
    monitor->cannot_write = true;
    log_line("%s: %s; the job goes on, and the trace stops here", monitor->output->path,
             why->message);
}

static int append(struct main_monitor *monitor, const struct frame *frame, struct error *err)
{
    monitor->digest = frame_digest(monitor->digest, frame);
    return file_write(monitor->output->fd, frame->bytes, frame->size, err);
}

static int write_cut(struct main_monitor *monitor, struct error *err)
{
    struct value row[Dropped_COLUMNS] = {[Dropped_Job] = value_text(monitor->job),
                                         [Dropped_Reason] = value_text(REASON_SIZE),
                                         [Dropped_TimeNs] = value_integer(monitor->watermark)};
    const struct table *table = grm_table(TABLE_Dropped);
    struct builder builder = {0};
    struct frame *frame =
        builder_add_table(&builder, table, false, err) < 0 ||
                builder_add_row(&builder, row, err) < 0
            ? NULL
            : builder_finish(&builder, (struct frame_label){.table = table->full_name},
                             COMPRESSION_NONE, err);
    int status = frame ? append(monitor, frame, err) : -1;

    frame_release(frame);
    builder_free(&builder);
    return status;
}

/* Past the limit it still says how the processes and the job ended. Returns whether it wrote. */
static bool write_frame(struct main_monitor *monitor, const struct frame *frame)
{
    const struct trace_output *output = monitor->output;
    int table = grm_table_named(frame->label.table), status = 0;
    bool had_room = monitor->room >= 0;
    struct error err;

    if (monitor->cannot_write)
        return false;
    if (had_room && (monitor->room -= (int64_t)frame->size) < 0) {
        log_line("%s has reached its size limit; the job goes on, and the trace stops here",
                 output->path);
        status = write_cut(monitor, &err);
    }

    bool wanted = monitor->room >= 0 || table == TABLE_Job || table == TABLE_Process;
    if (status < 0 || (wanted && append(monitor, frame, &err) < 0))
        main_monitor_cannot_write(monitor, &err);
    if (table == TABLE_Clock && frame_column_has_values(frame_find_column(frame, "WatermarkNs")))
        monitor->watermark = frame_find_column(frame, "WatermarkNs")->min;
    return wanted && !monitor->cannot_write;
}

static struct frame *with_digest(const struct frame *frame, struct value digest, struct error *err)
{
    struct buffer out = {0};

    frame_begin(&out, frame->label, frame->rows, frame->column_count + 1, frame->patterns);
    for (size_t i = 0; i < frame->column_count; i++)
        frame_put_column(&out, frame->columns[i].name, &frame->columns[i]);
    encode_constant(&out, frame->rows, DIGEST_COLUMN, digest);

    struct frame *whole = frame_end(&out, err);
    buffer_free(&out);
    return whole;
}

static void write_last_frames(struct main_monitor *monitor)
{
    const frame_list *frames = &monitor->last_frames;
    struct error err;

    for (size_t i = 0; i < frames->count && !monitor->cannot_write; i++) {
        struct frame *frame = with_digest(
            frames->items[i],
            i + 1 < frames->count ? value_null() : value_integer((int64_t)monitor->digest), &err);

        if (!frame || append(monitor, frame, &err) < 0)
            main_monitor_cannot_write(monitor, &err);
        frame_release(frame);
    }
}

static int take_frame(struct main_monitor *monitor, struct frame *frame, struct error *err)
{
    int table = grm_table_named(frame->label.table);
    int64_t gap = ledger_gap(&monitor->ledger, frame);

    if (!frame->rows || gap < 0)
        return 0;
    if (!ledger_note(&monitor->ledger, frame) ||
        (table == TABLE_Clock && !roll_note(&monitor->roll, frame)))
        return error_no_memory(err);
    monitor->tally.missing_frames += (size_t)gap;
    monitor->last_news = clock_monotonic();
    if (table == TABLE_Job && frame_column_has_values(frame_find_column(frame, "EndNs")))
        return frame_list_add(&monitor->last_frames, frame_share(frame), err);
    monitor->commands += table == TABLE_Job;
    return tally_add(&monitor->tally, frame, write_frame(monitor, frame), err);
}

static int take_spooled(void *monitor, struct frame *frame, const struct frame_reader *,
                        struct error *err)
{
    return take_frame(monitor, frame, err);
}

static int read_spools(struct main_monitor *monitor, bool final, struct error *err)
{
    return spools_read(&monitor->spools, &monitor->ledger, final, take_spooled, monitor, err);
}

/* Returns whether any frame came, or -1. The ledger drops the copies that a restart brings. */
static int read_server(struct main_monitor *monitor, int64_t wait, struct error *err)
{
    unsigned restarts = monitor->subscriber.restorations_told;
    const char *warning = NULL;
    frame_list frames = {0};
    int status =
        subscriber_pop(&monitor->subscriber, (int)(wait / MILLISECOND), &frames, &warning, err);

    tally_note_contact(&monitor->tally, status == 0 && !warning);
    if (status < 0 && err->kind == ERROR_TEMPORARY) {
        clock_sleep(RETRY_PAUSE);
        return 0;
    }
    if (warning && !monitor->subscriber.ended && restarts == monitor->subscriber.restorations_told)
        log_warning(warning);
    for (size_t i = 0; status == 0 && i < frames.count; i++)
        status = take_frame(monitor, frames.items[i], err);
    if (status == 0 && monitor->subscriber.ended) /* the server is stopping, and may come back */
        clock_sleep(RETRY_PAUSE);
    status = status < 0 ? -1 : frames.count > 0;
    frame_list_free(&frames);
    return status;
}

/* A reader on another host may have only the file's time to know that its writer lives. */
static int tend(struct main_monitor *monitor, bool has_news, struct error *err)
{
    if (monitor->is_shared) {
        file_publish(monitor->output->fd);
        futimens(monitor->output->fd, NULL);
    }
    if (monitor->warns_of_silence && monitor->last_news &&
        clock_monotonic() - monitor->last_news > JOB_SILENT_SECONDS * SECOND) {
        log_line("warning: no news of the job for %d s: it was killed, or is cut off",
                 JOB_SILENT_SECONDS);
        monitor->last_news = 0;
    }
    if (read_spools(monitor, false, err) < 0)
        return -1;
    collector_tend(&monitor->collector, &monitor->roll, has_news);
    return 0;
}

static bool has_ended(const struct main_monitor *monitor)
{
    return monitor->last_frames.count && monitor->last_frames.count >= monitor->commands;
}

/* Before the job's last row, only silence counts: the server may hold much that is still to come.
 */
static int follow(struct main_monitor *monitor, struct error *err)
{
    int64_t next_tending = 0, quiet_since = clock_monotonic(), end = 0;
    bool has_news = false;

    while (!monitor->interrupted) {
        bool is_complete = has_ended(monitor) && !roll_count_busy(&monitor->roll, INT64_MAX);
        int got = read_server(monitor, is_complete ? 0 : TENDING_PERIOD, err);
        int64_t now = clock_monotonic();

        has_news |= got > 0;
        if (got < 0 || ((now >= next_tending || (monitor->collector.number && got)) &&
                        tend(monitor, has_news, err) < 0))
            return -1;
        if (now >= next_tending) {
            next_tending = now + TENDING_PERIOD;
            has_news = false;
        }
        quiet_since = got || !monitor->job_is_over ? now : quiet_since;
        end = !has_ended(monitor) ? 0 : end ? end : now;
        if ((is_complete && !got) ||
            (end ? now - end > (monitor->roll.is_on_request ? COLLECTION_GRACE : GRACE)
                 : now - quiet_since > GRACE))
            break;
    }
    return 0;
}

static void warn_of_spool(void *, const char *warning)
{
    log_warning(warning);
}

int main_monitor_run(struct main_monitor *monitor, struct error *err)
{
    int status = follow(monitor, err);

    status |= read_spools(monitor, true, status < 0 ? &(struct error){0} : err);
    spools_describe_damage(&monitor->spools, warn_of_spool, NULL);
    if (has_ended(monitor))
        write_last_frames(monitor);
    if (has_ended(monitor) && !monitor->cannot_write)
        spools_remove(&monitor->spools);
    trace_output_unlock(monitor->output);
    remote_end(&monitor->subscriber.remote, "close", &(struct error){0});
    if (status == 0 && !has_ended(monitor) && !monitor->interrupted)
        return error_set(err, "the server stopped before the job's last row");
    if (status == 0 && monitor->tally.missing_frames)
        return error_set(err, "%zu frames were lost on their way", monitor->tally.missing_frames);
    return status;
}

void main_monitor_free(struct main_monitor *monitor)
{
    subscriber_free(&monitor->subscriber);
    collector_free(&monitor->collector);
    spools_free(&monitor->spools);
    ledger_free(&monitor->ledger);
    roll_free(&monitor->roll);
    tally_free(&monitor->tally);
    frame_list_free(&monitor->last_frames);
    buffer_free(&monitor->predicate);
}
