#include "grm/merge/trace.h"

#include "common/base/file.h"
#include "grm/merge/collection_request.h"
#include "grm/merge/hosts.h"
#include "grm/merge/trace_file.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file that another host has not added to for so long is taken to have lost its writer. */
#define ABANDONED (15 * SECOND)
/* In the year 2116. The merge gives meanings of its own to times at the ends of the range. */
#define LAST_TIME (INT64_MAX / 2)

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
        *process = (struct trace_process){
            known, number, NONE, NONE, NONE, NONE, .end = NONE, .own_start = NONE, .own_end = NONE};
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
    process->own_start = integer_or_none(batch_value(batch, Process_StartNs, row));
    process->own_end = integer_or_none(batch_value(batch, Process_EndNs, row));
    process->concurrent = integer_or_none(batch_value(batch, Process_Concurrent, row)) > 0;
    return (process->monitor =
                hosts_obtain(trace, integer_or_none(batch_value(batch, Process_Monitor, row)))) &&
           read_name(trace, Process_Host, row, &process->host) &&
           read_name(trace, Process_Program, row, &process->program) &&
           read_name(trace, Process_Status, row, &process->status);
}

static bool note_job(struct trace *trace, size_t row)
{
    struct value written_on = batch_value(&trace->batch, Job_Host, row);
    const struct frame_column *digest = frame_find_column(trace->batch.frame, DIGEST_COLUMN);
    char host[HOST_NAME_MAX + 1] = "";

    gethostname(host, HOST_NAME_MAX);
    trace->reader.is_remote = written_on.type && strcmp(written_on.text, host) != 0;
    trace->job_ended |= batch_value(&trace->batch, Job_EndNs, row).type != VALUE_NULL &&
                        (!digest || frame_column_has_values(digest));
    return read_name(trace, Job_Job, row, &trace->job);
}

static int note_keyed_rows(struct trace *trace, enum grm_table table, struct frame *frame,
                           struct error *err)
{
    if (latest_add(&trace->latest[table], frame, err) < 0)
        return -1;
    if (table == TABLE_State)
        return 0;
    if (batch_load(&trace->batch, frame, grm_table(table), err) < 0 ||
        batch_decode_all(&trace->batch, err) < 0)
        return -1;
    for (size_t row = 0; row < frame->rows; row++)
        if (!(table == TABLE_Process ? note_process
              : table == TABLE_Job   ? note_job
                                     : hosts_note_clock)(trace, row))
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
        if (hosts_settle(trace, err) < 0)
            return -1;
        trace->cut = trace->last_news;
        trace_warn(
            trace,
            "%s reached its size limit, and has no later events; the table Dropped says when",
            trace->path);
    }
    return 0;
}

static int note_events(struct trace *trace, const struct frame *frame, struct trace_host *host,
                       struct frame_place *place, struct error *err)
{
    const struct frame_column *times = frame_find_column(frame, "TimeNs");

    if (frame_column_has_nulls(times))
        return error_set(err, "events have no time");
    if (times->min < 0 || times->max > LAST_TIME)
        return error_set(err, "events have an impossible time");
    place->first_time = times->min;
    host->own.first_event = MIN(host->own.first_event, times->min);
    host->own.last_event = MAX(host->own.last_event, times->max);
    trace->event_count += frame->rows;
    return 0;
}

/* Tables that this release does not know are passed by. */
static int note_frame(struct trace *trace, struct frame *frame, const struct frame_reader *reader,
                      struct error *err)
{
    int table = grm_table_named(frame->label.table);
    int64_t monitor, gap = ledger_gap(&trace->ledger, frame);
    bool has_monitor = frame_monitor(frame, &monitor);
    struct trace_host *host = hosts_obtain(trace, has_monitor ? monitor : NONE);
    struct frame_place place = {reader->offset - (int64_t)frame->size, NONE, host,
                                (uint32_t)frame->size, reader->fd};

    if (gap < 0)
        return 0;
    if (!host || !ledger_note(&trace->ledger, frame))
        return error_no_memory(err);
    if (gap > 0 && trace->cut == NONE) {
        trace->missing_frames += MIN(gap, INT32_MAX);
        host->own.gap = MIN(host->own.gap, host->own.watermark);
    }
    if (table < 0 || table >= PUBLISHED_TABLE_COUNT)
        return 0;
    if (table == TABLE_Event && note_events(trace, frame, host, &place, err) < 0)
        return -1;
    if ((table == TABLE_UserEvent && note_definitions(trace, frame, err) < 0) ||
        (table == TABLE_Dropped && note_cut(trace, frame, err) < 0))
        return -1;
    if (trace->latest[table].table && note_keyed_rows(trace, (enum grm_table)table, frame, err) < 0)
        return -1;
    host->has_more = has_monitor && table != TABLE_Job &&
                     (table != TABLE_Clock || host->is_running || host->own.watermark == NONE);
    return ARRAY_PUSH(trace->places[table], place) ? 0 : error_no_memory(err);
}

static int take_frame(void *trace, struct frame *frame, const struct frame_reader *reader,
                      struct error *err)
{
    return note_frame(trace, frame, reader, err) < 0 ? trace_pass_over(trace, err) : 0;
}

static void take_warning(void *trace, const char *warning)
{
    trace_warn(trace, "%s", warning);
}

/* No gap in a monitor's numbers shows that its last frames are missing. */
static size_t count_unfinished_hosts(const struct trace *trace)
{
    size_t count = 0;

    MAP_EACH (struct trace_host, host, &trace->hosts)
        count += host->has_more;
    return count;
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
    else if (trace->cut == NONE && count_unfinished_hosts(trace))
        trace_warn(trace, "%s lacks the last rows of %zu of its hosts", trace->path,
                   count_unfinished_hosts(trace));
    spools_describe_damage(&trace->spools, take_warning, trace);
    return 0;
}

static void note_digest(struct trace *trace, const struct frame *frame)
{
    const struct frame_column *stated = grm_table_named(frame->label.table) == TABLE_Job
                                            ? frame_find_column(frame, DIGEST_COLUMN)
                                            : NULL;

    trace->is_disturbed |=
        frame_column_has_values(stated) && (uint64_t)stated->min != trace->digest;
    trace->digest = frame_digest(trace->digest, frame);
}

/* Notes when the file last changed. Opening it again has NFS look. */
static void look_again(struct trace *trace, int64_t now)
{
    struct stat about = {0};

    file_close(open(trace->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    fstat(trace->reader.fd, &about);
    if (about.st_mtime != trace->file_time)
        trace->changed_at =
            trace->file_time ? now : now - MAX(clock_wall() - about.st_mtime * SECOND, 0);
    trace->file_time = about.st_mtime;
}

/* Not every shared file system shows one host's lock to another. Returns whether the file may grow
 * on, or -1. */
static int read_file(struct trace *trace, struct error *err)
{
    /* Asked first, so that whatever the writer wrote is read below. */
    bool is_locked = trace_file_has_writer(trace->reader.fd);
    int64_t now = clock_monotonic();
    int status = 1;

    if (!trace->reader.offset || trace->reader.is_remote)
        look_again(trace, now);
    while (status > 0) {
        bool growing = is_locked || (trace->reader.is_remote && !trace->job_ended &&
                                     now - trace->changed_at < ABANDONED);
        struct frame *frame;

        if ((status = frame_reader_next(&trace->reader, growing, &frame, err)) <= 0)
            return status < 0 ? error_prefix(err, "%s", trace->path) : growing;
        note_digest(trace, frame);
        status = take_frame(trace, frame, &trace->reader, err) < 0 ? -1 : 1;
        frame_release(frame);
    }
    return -1;
}

int trace_refresh(struct trace *trace, struct error *err)
{
    if (trace->finished)
        return 0;

    int64_t damaged_before = trace->reader.damaged_bytes, missing_before = trace->missing_frames;
    int growing = trace->reader.fd < 0 ? 0 : read_file(trace, err);
    bool ends = !growing || trace->job_ended;
    trace->spools.job = trace->job ? trace->job->text : NULL;
    if (growing < 0 ||
        (ends && trace->cut == NONE &&
         spools_read(&trace->spools, &trace->ledger, true, take_frame, trace, err) < 0) ||
        hosts_settle(trace, err) < 0)
        return -1;
    if (trace->reader.damaged_bytes > damaged_before)
        trace_warn(trace, "%s is damaged: the rows in %lld bytes are missing from every answer",
                   trace->path, (long long)trace->reader.damaged_bytes);
    else if (trace->missing_frames > missing_before)
        trace_warn(
            trace,
            "%s lacks %lld frames that were lost on their way; those hosts' later messages stay unmatched",
            trace->path, (long long)trace->missing_frames);
    else if (trace->is_disturbed && !trace->reader.damaged_bytes && !trace->missing_frames)
        trace_warn(trace, "%s is damaged: whole frames were removed, repeated or moved",
                   trace->path);
    return ends ? finish(trace, err) : 0;
}

/* A job that never reached a server leaves only a spool. */
static int open_files(struct trace *trace, struct error *err)
{
    struct spools *spools = &trace->spools;
    struct stat about;

    snprintf(spools->folder, sizeof spools->folder, "%s" SPOOL_SUFFIX, trace->path);
    trace->reader.fd = open(trace->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (trace->reader.fd < 0 ? errno != ENOENT || stat(spools->folder, &about) < 0
                             : fstat(trace->reader.fd, &about) < 0)
        return error_system(err, "cannot read %s", trace->path);
    if (trace->reader.fd >= 0 && S_ISDIR(about.st_mode) && strstr(trace->path, SPOOL_SUFFIX)) {
        snprintf(spools->folder, sizeof spools->folder, "%s", trace->path);
        close(trace->reader.fd);
        trace->reader.fd = -1;
    }
    spools->owner = about.st_uid;
    return 0;
}

int trace_wait(struct trace *trace, struct error *err)
{
    clock_sleep(TRACE_POLL);
    return trace_refresh(trace, err);
}

int trace_collect(struct trace *trace, struct error *err)
{
    if (trace->finished)
        return 0;
    if (collection_ask(trace->spools.folder, err) < 0)
        return -1;
    for (bool is_asked = true; is_asked && !trace->finished;) {
        is_asked = collection_is_asked(trace->spools.folder);
        if (trace_wait(trace, err) < 0)
            return -1;
    }
    return 0;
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

    uint64_t fingerprint = file_fingerprint(AT_FDCWD, path);
    if (open_files(trace, err) < 0 || trace_refresh(trace, err) < 0) {
        trace_close(trace);
        return NULL;
    }
    if (trace->finished && fingerprint == file_fingerprint(AT_FDCWD, path))
        trace->fingerprint = fingerprint;
    return trace;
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
    hosts_free(trace);
    ledger_free(&trace->ledger);
    spools_free(&trace->spools);
    batch_free(&trace->batch);
    buffer_free(&trace->reader.buffer);
    file_close(trace->reader.fd);
    free(trace);
}

struct frame *trace_read_frame(const struct trace *trace, struct frame_place place,
                               struct error *err)
{
    struct frame *frame = frame_read(place.fd, place.offset, place.size, err);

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

int64_t trace_last_news_of(const struct trace *trace, const struct trace_process *process)
{
    int64_t last = trace->cut != NONE ? trace->cut : MIN(trace->last_news, trace->watermark);

    return process->end == NONE ? last : MIN(process->end, last);
}

int trace_compare_ranks(const void *a, const void *b)
{
    const struct trace_process *first = *(const struct trace_process *const *)a,
                               *second = *(const struct trace_process *const *)b;

    return first->world != second->world
               ? (first->world > second->world) - (first->world < second->world)
               : (first->rank > second->rank) - (first->rank < second->rank);
}
