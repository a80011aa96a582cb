/* The rows that a local monitor has made, on their way to the server. Failures are noted here
 * and reported once a sweep, so that the code for each event need not test for them. */
#pragma once

#include "common/base/map.h"
#include "grm/link/courier.h"
#include "grm/trace/arena.h"

/* Something remembered for as long as one frame of events is being built. */
struct memo {
    uint32_t frame;
    int32_t value;
};

/* A name and a site. Either may be NULL. */
struct point {
    const char *name, *site;
    struct memo name_code, site_code, patterns[EVENT_KIND_COUNT];
    enum { POINT_KEPT, POINT_WATCHED, POINT_DROPPED } treatment;
    int64_t calls, time_spent; /* of one that is watched */
    struct row_shape *shape;   /* of the last row of a user's table that it made */
};

/* What rows of Event have in common with many others. Peer and tag may be RECORD_NONE, and the
 * bytes negative, for NULL. */
struct pattern {
    struct point *named, *sited;
    int32_t peer, tag;
    uint32_t comm, kind;
    int64_t bytes;
};

enum { PATTERN_SLOT_BITS = 10 };

struct output {
    struct courier *courier;
    struct builder *events;
    uint32_t frame;      /* counts the frames of events, from 1 */
    uint32_t user_frame; /* and those of UserEvent */
    struct map points, shapes;
    struct point nowhere;
    struct memo kind_codes[EVENT_KIND_COUNT];
    /* A pattern that has been pushed out of its slot is simply added to the frame again. */
    struct pattern_slot {
        struct pattern pattern;
        struct memo code;
    } slots[1 << PATTERN_SLOT_BITS];
    size_t rows_this_period, rows_last_period;
    size_t busy_rows; /* in a period, above which it compresses quickly instead of well */
    bool failed;
    struct error failure;
};

/* Fills a zeroed output. Borrows `courier`. */
int output_open(struct output *output, struct courier *courier, struct error *err);

void output_fail_for_memory(struct output *output);

/* The one point with this name and site. */
struct point *output_point(struct output *output, const char *name, const char *site);
/* Adds a pattern to the frame for the row to come, and notes its code for later rows in `memo`.
 * The message's columns are NULL unless `has_envelope`. */
void output_add_pattern(struct output *output, struct pattern pattern, bool has_envelope,
                        struct memo *memo);

/* Adds a row to any table but Event and UserEvent. */
void output_add_row(struct output *output, enum grm_table table, struct value *row);
/* Queues the table's rows, if any. Frames reach a consumer in the order they were sealed. */
void output_seal(struct output *output, enum grm_table table);
/* Call it every watermark period. */
void output_end_period(struct output *output);

static inline void output_put(struct output *output, size_t column, size_t row, int64_t word)
{
    builder_put(&output->events->columns.items[column], row, word);
}

/* One record makes at most this many rows, so there is always room for one more record. */
enum { ROWS_PER_RECORD = 8 };
