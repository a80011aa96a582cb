/* A trace file, open for reading: where its frames are, and what is known of its processes.
 * It may still be growing. Use it, and all that reads it, from one thread at a time. */
#pragma once

#include "common/base/clock.h"
#include "common/table/latest.h"
#include "grm/merge/clock_fit.h"
#include "grm/merge/spools.h"
#include "grm/tables/calls.h"
#include "grm/tables/tables.h"

/* Stands for NULL in the merge's integers. */
#define NONE INT64_MIN

static inline struct value value_unless_none(int64_t integer)
{
    return integer == NONE ? value_null() : value_integer(integer);
}

static inline int64_t integer_or_none(struct value value)
{
    return value.type == VALUE_INTEGER ? value.integer : NONE;
}

/* Each distinct text is held once, for as long as the trace is open. */
struct name {
    size_t index;          /* in trace->names */
    enum call_class class; /* of a block that is called so */
    char text[];
};

static inline bool name_is_call(const struct name *name)
{
    return name && name->class != CALL_OWN;
}

/* One local monitor. A job has one on each host, or several in turn. */
struct trace_host {
    struct clock_fit clock;
    struct {
        int64_t first_event, last_event, settled, watermark, gap;
    } own; /* by its own clock */
    int64_t watermark;
    int64_t gap; /* frames are missing from then on; INT64_MAX if none is */
    bool is_exact, is_running, is_on_request;
    bool has_more; /* its last frame so far is not one that says that it is idle */
};

/* From the host's clock to the trace's. It takes NULL, and NONE. */
static inline int64_t host_correct(const struct trace_host *host, int64_t time)
{
    return host && time != NONE ? clock_fit_correct(&host->clock, time) : time;
}

struct trace_process {
    size_t index; /* in trace->processes */
    int64_t number, world, rank, pid, start, end;
    const struct name *host, *program, *status;
    const struct trace_host *monitor; /* may be NULL */
    int64_t own_start, own_end;       /* by its host's clock */
    bool concurrent;                  /* its threads may call MPI at once */
    bool threaded;                    /* events have been read of another thread than its first */
};

struct frame_place {
    int64_t offset;
    int64_t first_time; /* in a frame of Event, by its host's clock */
    const struct trace_host *host;
    uint32_t size;
    int fd;
};

static inline int64_t place_first_time(const struct frame_place *place)
{
    return host_correct(place->host, place->first_time);
}

struct trace {
    const char *path;
    void (*warn)(const char *warning);
    bool finished;        /* nothing more will be written */
    bool job_ended;       /* and the writer got to say so */
    uint64_t fingerprint; /* of the file, if it was finished when it was opened; else 0 */
    int64_t watermark;    /* no event still to come is earlier */
    int64_t last_event, last_news;
    int64_t cut; /* where the size limit stopped it, or NONE */
    bool corrects_clocks, is_on_request;
    int64_t clock_error; /* the worst of any host, if there are several; else 0 */
    size_t event_count;
    const struct name *job;
    ARRAY(struct frame_place) places[PUBLISHED_TABLE_COUNT];
    struct latest latest[PUBLISHED_TABLE_COUNT]; /* of the tables that have a key */
    struct map processes, names;                 /* in order of index */
    struct map user_definitions;                 /* the names that UserEvent has in Definition */
    struct map hosts;                            /* by the monitor's number */
    struct ledger ledger;
    int64_t missing_frames;
    uint64_t digest;   /* of the file's frames so far */
    bool is_disturbed; /* they are not the ones that were written */
    struct frame_reader reader;
    time_t file_time;
    int64_t changed_at; /* monotonic: when that was seen to change */
    struct spools spools;
    struct batch batch;
    struct map warnings;
};

/* Reads all that is there so far, and once that is all, what is in PATH.spool/. `path` may also be
 * such a folder. Borrows `path`. `warn` hears of what the trace lacks, once each.
 */
struct trace *trace_open(const char *path, void (*warn)(const char *warning), struct error *err);
void trace_close(struct trace *trace); /* accepts NULL */
/* How often to look for more. Shared file systems tell nobody of a change. */
#define TRACE_POLL (10 * MILLISECOND)

/* Reads what has been appended since. */
int trace_refresh(struct trace *trace, struct error *err);
/* The same, after a pause of TRACE_POLL. */
int trace_wait(struct trace *trace, struct error *err);

/* Has a job whose events wait on their hosts send them, and reads them. */
int trace_collect(struct trace *trace, struct error *err);

void trace_warn(struct trace *trace, const char *format, ...) PRINTF_LIKE(2);
/* Turns a failure into a warning if a frame was at fault. Otherwise it returns -1. */
int trace_pass_over(struct trace *trace, const struct error *failure);

struct frame *trace_read_frame(const struct trace *trace, struct frame_place place,
                               struct error *err);
/* Decodes a table's frame of that number into trace->batch. */
int trace_load(struct trace *trace, enum grm_table table, size_t number, struct error *err);

/* For qsort(), on pointers to processes: by world, and then by rank. */
int trace_compare_ranks(const void *a, const void *b);
/* Its end, or else the time up to which its events are known. */
int64_t trace_last_news_of(const struct trace *trace, const struct trace_process *process);
/* Whether it should be running, and its host has not been heard from for a while. */
bool trace_is_silent(const struct trace *trace, const struct trace_process *process);

/* These two return NULL if memory ran out. A process that has no row yet gets NULLs. */
const struct name *trace_name(struct trace *trace, const char *text);
struct trace_process *trace_process(struct trace *trace, int64_t number);

static inline struct value value_of_name(const struct name *name)
{
    return value_text(name ? name->text : NULL);
}
