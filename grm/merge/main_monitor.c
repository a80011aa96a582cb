#include "grm/merge/main_monitor.h"

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "grm/tables/job.h"

#define RETRY_PAUSE (50 * MILLISECOND)
enum { WAIT_MS = 1000 };

int main_monitor_open(struct main_monitor *monitor, const char *url, const char *job,
                      struct error *err)
{
    struct buffer texts[PUBLISHED_TABLE_COUNT] = {0};
    const char *selects[PUBLISHED_TABLE_COUNT];
    struct subscriber_query query = {QUERY_CONTINUOUS, selects, PUBLISHED_TABLE_COUNT,
                                     .patience = JOB_SERVER_PATIENCE};
    int status = 0;

    monitor->job = job;
    monitor->watermark = clock_wall();
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++) {
        buffer_printf(&texts[table], "SELECT * FROM %s ", grm_table(table)->full_name);
        job_append_predicate(&texts[table], job);
        selects[table] = buffer_text(&texts[table]);
        status |= buffer_check(&texts[table], err);
    }
    if (status == 0)
        status = subscriber_open(&monitor->subscriber, url, subscriber_creation(query), err);
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_free(&texts[i]);
    return status;
}

void main_monitor_cannot_write(struct main_monitor *monitor, const char *path,
                               const struct error *why)
{
    monitor->cannot_write = true;
    log_line("%s: %s; the job goes on, and the trace stops here", path, why->message);
}

static bool ends_job(const struct frame *frame)
{
    const struct frame_column *end = frame_find_column(frame, "EndNs");

    return grm_table_named(frame->label.table) == TABLE_Job && frame_column_has_values(end);
}

static int write_cut(struct main_monitor *monitor, int fd, struct error *err)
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
    int status = frame ? file_write(fd, frame->bytes, frame->size, err) : -1;

    frame_release(frame);
    builder_free(&builder);
    return status;
}

/* Past the limit it still says how the processes and the job ended. Returns whether it wrote. */
static bool write_frame(struct main_monitor *monitor, const struct frame *frame,
                        const struct trace_output *output)
{
    int table = grm_table_named(frame->label.table), status = 0;
    bool had_room = monitor->room >= 0;
    struct error err;

    if (!frame->rows || monitor->cannot_write)
        return false;
    if (had_room && (monitor->room -= (int64_t)frame->size) < 0) {
        log_line("%s has reached its size limit; the job goes on, and the trace stops here",
                 output->path);
        status = write_cut(monitor, output->fd, &err);
    }

    bool wanted = monitor->room >= 0 || table == TABLE_Job || table == TABLE_Process;
    if (status < 0 || (wanted && file_write(output->fd, frame->bytes, frame->size, &err) < 0))
        main_monitor_cannot_write(monitor, output->path, &err);
    if (table == TABLE_Clock && frame_column_has_values(frame_find_column(frame, "WatermarkNs")))
        monitor->watermark = frame_find_column(frame, "WatermarkNs")->min;
    return wanted && !monitor->cannot_write;
}

/* Returns 1 after the job's last row, 0 before it, or -1. */
static int take_frames(struct main_monitor *monitor, const frame_list *frames,
                       const struct trace_output *output, struct error *err)
{
    for (size_t i = 0; i < frames->count; i++) {
        struct frame *frame = frames->items[i];

        if (tally_add(&monitor->tally, frame, write_frame(monitor, frame, output), err) < 0)
            return -1;
        if (ends_job(frame))
            return 1;
    }
    return 0;
}

int main_monitor_run(struct main_monitor *monitor, const struct trace_output *output,
                     struct error *err)
{
    frame_list frames = {0};
    int status = 0;

    while (status == 0) {
        bool stopping = monitor->stop;
        const char *warning = NULL;

        frame_list_clear(&frames);
        if (subscriber_pop(&monitor->subscriber, WAIT_MS, &frames, &warning, err) < 0) {
            status = err->kind == ERROR_TEMPORARY && !monitor->stop ? 0 : -1;
            clock_sleep(RETRY_PAUSE);
            continue;
        }
        if (warning)
            log_warning(warning);
        status = take_frames(monitor, &frames, output, err);
        if (status == 0 && (monitor->subscriber.ended || (stopping && !frames.count)))
            status = error_set(err, "the server stopped before the job's last row");
    }
    frame_list_free(&frames);
    trace_output_unlock(output);
    return status < 0 ? -1 : remote_end(&monitor->subscriber.remote, "close", err);
}

void main_monitor_free(struct main_monitor *monitor)
{
    subscriber_free(&monitor->subscriber);
    tally_free(&monitor->tally);
}
