/* Where each process stands at the trace's last moment, whom it waits for, and whether that can
 * end.
 *
 * A process is deadlocked only if nothing that it waits for can come from a process that may still
 * act. Whatever the trace cannot show counts as one that may: a rank that is not traced or has lost
 * events, a silent host, another thread, or a request that makes no event. */
#pragma once

#include "grm/analysis/analysis.h"
#include "grm/analysis/words.h"

enum process_state {
    STATE_COMPUTING,
    STATE_COMMUNICATING, /* in a call that needs nobody else to act first */
    STATE_WAITING,
    STATE_DEADLOCKED,
    STATE_SILENT,
    STATE_DIED,
    STATE_EXITED,
};

extern const char *const process_state_names[STATE_EXITED + 1];

struct standing {
    const struct trace_process *process;
    const struct strand *strand;     /* NULL if it has made no event */
    const struct activity *activity; /* NULL outside any block */
    int64_t since, until;
    enum process_state state;
    process_list needs;
    bool needs_all; /* else any one of them will do */
    bool may_go_on; /* for a reason of its own */
    bool has_other_threads, is_live;
    struct buffer hint;
};

/* By process index. */
typedef ARRAY(struct standing) standing_list;

/* Fills a zeroed list. Free it even after a failure. */
int standings_find(struct analysis *analysis, standing_list *standings, struct error *err);
void standings_free(standing_list *standings);

/* Appends a line for each set of processes in this state that stand in the same place. */
void standings_describe(standing_list *standings, enum process_state state, const char *indent,
                        struct buffer *out);
