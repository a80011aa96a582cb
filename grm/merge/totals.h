/* The counts that grm run prints at the end of a job. */
#pragma once

#include "common/table/latest.h"

struct totals {
    size_t processes, events, unmatched;
    size_t lost;             /* as far as they can be counted; above 0 if the trace is incomplete */
    int64_t clock_error;     /* the worst of any host's */
    size_t unsampled_clocks; /* which have none */
};

/* Gathers them while a trace is written, without decoding an event. Start with it zeroed. */
struct tally {
    struct latest processes;
    size_t events;
    size_t unwritten_events, missing_frames, missing_events;
    struct map next_rows;  /* the sequence number that is to come, by monitor and table */
    bool is_incomplete;    /* for the caller to set */
    bool is_cut_off;       /* from the server */
    bool is_in_doubt;      /* no local monitor has been heard since that began */
    bool has_other_clocks; /* than the server's */
};

int tally_add(struct tally *tally, struct frame *frame, bool written, struct error *err);
/* Call it after each read from the server; `is_sound` unless that failed, or brought a warning. */
void tally_note_contact(struct tally *tally, bool is_sound);
/* Once the job has ended: fails if the last events of some process may never have come. */
int tally_check(const struct tally *tally, struct error *err);
/* Reads the trace at `path` only if something was lost or is unmatched, or for its clocks. */
int tally_total(const struct tally *tally, const char *path, struct totals *totals,
                struct error *err);
void tally_free(struct tally *tally);
