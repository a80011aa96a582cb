/* One pass over a trace that gathers what every analysis needs: where each thread's time went, and
 * whom it waited for. It can go on as the trace grows. */
#pragma once

#include "grm/analysis/timeline.h"
#include "grm/merge/replay.h"

enum wait_kind { WAIT_SENDER, WAIT_RECEIVER, WAIT_COLLECTIVE, WAIT_KIND_COUNT };

extern const char *const wait_kind_names[WAIT_KIND_COUNT];

/* What kept a thread busy while another waited for it. It fits a replay's note. */
union cause {
    uint64_t note;
    struct {
        uint32_t thread, activity;
    };
};

/* Boyer and Moore's majority vote, weighted by time. */
struct vote {
    union cause leader;
    int64_t lead, total;
};

struct call {
    const struct activity *activity;
    int64_t start, end;
    int64_t waited_until; /* `start` if it did not wait */
    enum wait_kind kind;
    union cause cause;
    uint32_t waited_for; /* a thread, which may itself have waited for the cause */
};

struct spent {
    int64_t time, calls, waited;
};

/* A thread went on at `until` because of another. */
struct release {
    int64_t until;
    uint32_t by;
    float wait;
};

enum { RECENT_CALLS = 8 };

/* The last collective that a thread entered on one communicator. */
struct attendance {
    int64_t comm, number, root, time;
    const struct activity *activity;
};

struct strand {
    const struct trace_thread *thread; /* NULL before its first event */
    ARRAY(struct spent) spent;         /* by activity; use its capacity */
    int64_t start, finish; /* its part of the run: after MPI_Init, and until MPI_Finalize or NONE */
    bool leads, has_unseen_work, lost_events; /* it leads its process if it started MPI */
    int64_t useful, waited, sent, received;
    int64_t held;                 /* for collections, in all; it counts for nothing */
    int64_t hold_start, hold_end; /* of the last */
    struct vote fresh, settled;   /* since it last communicated, and up to then */
    struct call call, recent[RECENT_CALLS];
    size_t recent_count;
    bool has_received;
    struct call polls; /* those before the present call: `end` less `start` is their own time */
    const struct activity *finish_call;
    struct {
        int64_t comm, peer, tag;
    } probed;
    ARRAY(struct attendance) attended;
    struct wait_total *last_total;  /* to which it added; the next wait is often alike */
    ARRAY(struct release) releases; /* in order of time */
};

struct wait_key {
    uint32_t kind, activity;
    union cause cause;
};

struct wait_total {
    struct wait_key key;
    int64_t count, time;
    int64_t longest, longest_start; /* the evidence */
    uint32_t longest_thread;
};

struct analysis {
    struct trace *trace;
    struct replay replay;
    struct timeline timeline;
    ARRAY(struct strand) strands; /* by thread index */
    struct map waits;
    struct map arrivals; /* at the newest non-blocking collectives, by world and communicator */
    size_t release_count;
    int64_t least_release; /* shorter waits are left off the critical path, to bound the memory */
    bool has_leaders, failed;
};

struct analysis *analysis_create(struct trace *trace, struct error *err);
/* Takes in all that the trace has so far. */
int analysis_advance(struct analysis *analysis, struct error *err);
void analysis_free(struct analysis *analysis); /* accepts NULL */

/* Whether the thread counts as one of the job's workers: in an MPI job, one for each process. */
static inline bool analysis_counts(const struct analysis *analysis, const struct strand *strand)
{
    return strand->thread && (strand->leads || !analysis->has_leaders);
}

/* Where its part of the run ends, or has got to. */
int64_t strand_end(const struct analysis *analysis, const struct strand *strand);
/* With the interval that is still open. */
int64_t strand_useful(const struct analysis *analysis, const struct strand *strand);

static inline struct spent strand_spent(const struct strand *strand, size_t activity)
{
    return activity < strand->spent.capacity ? strand->spent.items[activity] : (struct spent){0};
}

#define EACH_STRAND(name, analysis) \
    for (struct strand *name = (analysis)->strands.items; \
         name && name < (analysis)->strands.items + (analysis)->strands.count; name++) \
        if (name->thread)
