#include "grm/merge/trace.h"

#include "common/base/file.h"
#include "grm/merge/trace_file.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>

/* Live output goes on without a host that has fallen this far behind the others. */
#define SILENT_HOST (2 * SECOND)

void trace_warn(struct trace *trace, const char *format, ...)
{
    char warning[600];
    va_list args;

    va_start(args, format);
    vsnprintf(warning, sizeof warning, format, args);
    va_end(args);

    bool *given = map_obtain(&trace->warnings, warning, strlen(warning), sizeof *given);
    if (!given || !*given)
        trace->warn(warning);
    if (given)
        *given = true;
}

int trace_pass_over(struct trace *trace, const struct error *failure)
{
    if (failure->kind != ERROR_PERMANENT)
        return -1;
    trace_warn(trace, "some rows were left out: %s", failure->message);
    return 0;
}

const struct name *trace_name(struct trace *trace, const char *text)
{
    size_t size = strlen(text) + 1, known = trace->names.count;
    struct name *name = map_obtain(&trace->names, text, size, sizeof *name + size);

    if (name && trace->names.count > known) {
        name->index = known;
        name->class = call_class_of(text);
        memcpy(name->text, text, size);
    }
    return name;
}

struct trace_process *trace_process(struct trace *trace, int64_t number)
{
    size_t known = trace->processes.count;
    struct trace_process *process =
        map_obtain(&trace->processes, &number, sizeof number, sizeof *process);

    if (process && trace->processes.count > known)
        *process = (struct trace_process){known, number, NONE, NONE, NONE, NONE, .end = NONE};
    return process;
}

static bool read_name(struct trace *trace, size_t column, size_t row, const struct name **name)
{
    struct value value = batch_value(&trace->batch, column, row);

    *name = value.type ? trace_name(trace, value.text) : NULL;
    return *name || !value.type;
}

static bool note_process(struct trace *trace, size_t row)
{
    const struct batch *batch = &trace->batch;
    struct trace_process *process =
        trace_process(trace, integer_or_none(batch_value(batch, Process_Process, row)));

    if (!process)
        return false;
    process->world = integer_or_none(batch_value(batch, Process_World, row));
    process->rank = integer_or_none(batch_value(batch, Process_Rank, row));
    process->pid = integer_or_none(batch_value(batch, Process_Pid, row));
    process->start = integer_or_none(batch_value(batch, Process_StartNs, row));
    process->end = integer_or_none(batch_value(batch, Process_EndNs, row));
    process->concurrent = integer_or_none(batch_value(batch, Process_Concurrent, row)) > 0;
    trace->last_news = MAX(trace->last_news, process->end);
    return read_name(trace, Process_Host, row, &process->host) &&
           read_name(trace, Process_Program, row, &process->program) &&
           read_name(trace, Process_Status, row, &process->status);
}

static bool note_job(struct trace *trace, size_t row)
{
    trace->job_ended |= batch_value(&trace->batch, Job_EndNs, row).type != VALUE_NULL;
    return read_name(trace, Job_Job, row, &trace->job);
}

static int note_keyed_rows(struct trace *trace, enum grm_table table, struct frame *frame,
                           struct error *err)
{
    if (latest_add(&trace->latest[table], frame, err) < 0)
        return -1;
    if (table != TABLE_Process && table != TABLE_Job)
        return 0;
    if (batch_load(&trace->batch, frame, grm_table(table), err) < 0 ||
        batch_decode_all(&trace->batch, err) < 0)
        return -1;
    for (size_t row = 0; row < frame->rows; row++)
        if (!(table == TABLE_Process ? note_process : note_job)(trace, row))
            return error_no_memory(err);
    return 0;
}

static int note_definitions(struct trace *trace, struct frame *frame, struct error *err)
{
    const struct vector *vector =
        batch_load(&trace->batch, frame, grm_table(TABLE_UserEvent), err) < 0
            ? NULL
            : batch_dictionary(&trace->batch, UserEvent_Definition, err);

    for (size_t i = 0; vector && i < vector->texts.count; i++) {
        const struct name *name = trace_name(trace, vector->texts.items[i]);
        const struct name **entry =
            name ? map_obtain(&trace->user_definitions, &name, sizeof name, sizeof name) : NULL;

        if (!entry)
            return error_no_memory(err);
        *entry = name;
    }
    return vector ? 0 : -1;
}

static int note_cut(struct trace *trace, struct frame *frame, struct error *err)
{
    if (batch_load(&trace->batch, frame, grm_table(TABLE_Dropped), err) < 0 ||
        batch_decode_all(&trace->batch, err) < 0)
        return -1;

    struct value reason =
        frame->rows ? batch_value(&trace->batch, Dropped_Reason, 0) : value_null();
    if (reason.type && !strcmp(reason.text, REASON_SIZE)) {
        trace->cut = trace->last_news;
        trace_warn(
            trace,
            "%s reached its size limit, and has no later events; the table Dropped says when",
            trace->path);
    }
    return 0;
}

/* Tables that this release does not know are passed by. */
static int note_frame(struct trace *trace, struct frame *frame, struct error *err)
{
    int table = grm_table_named(frame->label.table);
    struct frame_place place = {trace->reader.offset - (int64_t)frame->size, NONE,
                                (uint32_t)frame->size};

    if (table < 0 || table >= PUBLISHED_TABLE_COUNT)
        return 0;
    if (table == TABLE_Event) {
        const struct frame_column *times = frame_find_column(frame, "TimeNs");

        if (frame_column_has_nulls(times))
            return error_set(err, "events have no time");
        place.first_time = times->min;
        trace->last_event = MAX(trace->last_event, times->max);
        trace->last_news = MAX(trace->last_news, times->max);
        trace->event_count += frame->rows;
    }
    if ((table == TABLE_UserEvent && note_definitions(trace, frame, err) < 0) ||
        (table == TABLE_Dropped && note_cut(trace, frame, err) < 0))
        return -1;
    if (trace->latest[table].table && note_keyed_rows(trace, (enum grm_table)table, frame, err) < 0)
        return -1;
    return ARRAY_PUSH(trace->places[table], place) ? 0 : error_no_memory(err);
}

static void move_watermark(struct trace *trace)
{
    int64_t newest = NONE;

    MAP_EACH (struct latest_row, row, &trace->latest[TABLE_Clock].rows)
        newest = MAX(newest, integer_or_none(row->values[Clock_WatermarkNs]));
    trace->last_news = MAX(trace->last_news, newest);
    trace->watermark = newest;
    MAP_EACH (struct latest_row, row, &trace->latest[TABLE_Clock].rows) {
        int64_t watermark = integer_or_none(row->values[Clock_WatermarkNs]);

        if ((uint64_t)newest - (uint64_t)watermark <= SILENT_HOST)
            trace->watermark = MIN(trace->watermark, watermark);
    }
}

/* Whoever was still running when the trace ended has not been heard of since. */
static int finish(struct trace *trace, struct error *err)
{
    const struct name *unknown = trace_name(trace, process_status_names[PROCESS_UNKNOWN]);

    if (!unknown)
        return error_no_memory(err);
    trace->finished = true;
    trace->watermark = INT64_MAX;
    MAP_EACH (struct trace_process, process, &trace->processes)
        process->status = process->end == NONE ? unknown : process->status;
    MAP_EACH (struct latest_row, row, &trace->latest[TABLE_Process].rows)
        if (row->values[Process_EndNs].type == VALUE_NULL)
            row->values[Process_Status] = value_text(unknown->text);
    if (!trace->job_ended)
        trace_warn(trace,
                   "%s stops before the end of its job: it was cut off, or grm run was killed",
                   trace->path);
    return 0;
}

int trace_refresh(struct trace *trace, struct error *err)
{
    if (trace->finished)
        return 0;

    /* Asked first, so that whatever the writer wrote is read below. */
    bool growing = trace_file_has_writer(trace->reader.fd);
    int64_t damaged_before = trace->reader.damaged_bytes;
    struct frame *frame;
    int status;
    while ((status = frame_reader_next(&trace->reader, growing, &frame, err)) > 0) {
        status = note_frame(trace, frame, err);
        frame_release(frame);
        if (status < 0 && trace_pass_over(trace, err) < 0)
            return -1;
    }
    if (status < 0)
        return error_prefix(err, "%s", trace->path);
    if (trace->reader.damaged_bytes > damaged_before)
        trace_warn(trace, "%s is damaged: the rows in %lld bytes are missing from every answer",
                   trace->path, (long long)trace->reader.damaged_bytes);
    move_watermark(trace);
    return !growing || trace->job_ended ? finish(trace, err) : 0;
}

int trace_wait(struct trace *trace, struct error *err)
{
    clock_sleep(TRACE_POLL);
    return trace_refresh(trace, err);
}

struct trace *trace_open(const char *path, void (*warn)(const char *warning), struct error *err)
{
    struct trace *trace = malloc(sizeof *trace);

    if (!trace) {
        error_no_memory(err);
        return NULL;
    }
    *trace = (struct trace){
        .path = path, .warn = warn, .last_event = NONE, .last_news = NONE, .cut = NONE};
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++)
        if (table_has_key(grm_table(table)))
            trace->latest[table].table = grm_table(table);
    if ((trace->reader.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0)
        error_system(err, "cannot read %s", path);
    else if (trace_refresh(trace, err) == 0)
        return trace;
    trace_close(trace);
    return NULL;
}

void trace_close(struct trace *trace)
{
    if (!trace)
        return;
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++) {
        free(trace->places[table].items);
        latest_free(&trace->latest[table]);
    }
    map_free(&trace->processes);
    map_free(&trace->user_definitions);
    map_free(&trace->names);
    map_free(&trace->warnings);
    batch_free(&trace->batch);
    buffer_free(&trace->reader.buffer);
    file_close(trace->reader.fd);
    free(trace);
}

struct frame *trace_read_frame(const struct trace *trace, struct frame_place place,
                               struct error *err)
{
    struct frame *frame = frame_read(trace->reader.fd, place.offset, place.size, err);

    if (!frame)
        error_add_context(err, "%s", trace->path);
    return frame;
}

int trace_load(struct trace *trace, enum grm_table table, size_t number, struct error *err)
{
    struct frame *frame = trace_read_frame(trace, trace->places[table].items[number], err);
    int status = frame ? batch_load(&trace->batch, frame, grm_table(table), err) : -1;

    frame_release(frame);
    return status < 0 ? -1 : batch_decode_all(&trace->batch, err);
}

static int64_t watermark_of(const struct trace *trace, const struct trace_process *process)
{
    MAP_EACH (struct latest_row, row, &trace->latest[TABLE_Clock].rows)
        if (process->host && row->values[Clock_Host].type &&
            !strcmp(row->values[Clock_Host].text, process->host->text))
            return integer_or_none(row->values[Clock_WatermarkNs]);
    return trace->last_news;
}

int64_t trace_last_news_of(const struct trace *trace, const struct trace_process *process)
{
    int64_t last = trace->cut != NONE ? trace->cut : MIN(trace->last_news, trace->watermark);

    return process->end == NONE ? last : MIN(process->end, last);
}

bool trace_is_silent(const struct trace *trace, const struct trace_process *process)
{
    return process->end == NONE &&
           watermark_of(trace, process) <
               (trace->finished ? trace->last_news : MAX(clock_wall(), trace->last_news)) -
                   SILENT_HOST;
}

int trace_compare_ranks(const void *a, const void *b)
{
    const struct trace_process *first = *(const struct trace_process *const *)a,
                               *second = *(const struct trace_process *const *)b;

    return first->world != second->world
               ? (first->world > second->world) - (first->world < second->world)
               : (first->rank > second->rank) - (first->rank < second->rank);
}
