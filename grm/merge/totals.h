/* The counts that grm run prints at the end of a job. */
#pragma once

#include "common/table/latest.h"

struct totals {
    size_t processes, events, lost, unmatched;
    int64_t clock_error;     /* the worst of any host's */
    size_t unsampled_clocks; /* which have none */
};

/* Gathers them while a trace is written, without decoding an event. Start with it zeroed. */
struct tally {
    struct latest processes;
    size_t events;
    size_t unwritten_events, missing_frames;
    bool has_other_clocks; /* than the server's */
};

int tally_add(struct tally *tally, struct frame *frame, bool written, struct error *err);
/* Reads the trace at `path` only if something was lost or is unmatched, or for its clocks. */
int tally_total(const struct tally *tally, const char *path, struct totals *totals,
                struct error *err);
void tally_free(struct tally *tally);
