/* The side of a job that writes its trace: for grm run and grm watch. */
#pragma once

#include "grm/cmd/command.h"
#include "grm/merge/main_monitor.h"
#include "grm/prove/prove.h"

#define RECORDING_LETTERS "ovpm"
#define RECORDING_HELP \
    "  -o FILE             the trace, which is overwritten (default: a new trace-DATE-PID.grm)\n" \
    "  --view              draw the job in a browser as it runs; at a terminal, go on until Ctrl-C\n" \
    "  --port PORT         the port for --view (default: any free one)\n" \
    "  --max-size SIZE     stop the trace there, as at 2G (default: half of the disk's free space)\n"

/* Start with it zeroed. */
struct recording {
    const struct options *options;
    char own_path[64];
    struct trace_output output;
    struct main_monitor monitor;
    struct prove *prove;
    pthread_t writer;
    bool has_writer;
    atomic_bool has_ended;
};

/* Opens and locks the file, but leaves what it holds. */
int recording_open(struct recording *recording, const struct options *options, struct error *err);
/* Overwrites the file, and has the open main monitor write it. */
void recording_begin(struct recording *recording);
/* Waits for the last row. Returns -1 if the trace is incomplete, which it has said. */
int recording_end(struct recording *recording);
/* Prints the totals. With `may_stay`, it then serves the view at a terminal until Ctrl-C. */
void recording_conclude(struct recording *recording, bool may_stay);
void recording_free(struct recording *recording);
