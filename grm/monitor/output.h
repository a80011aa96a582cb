/* The rows that a local monitor has made, on their way to the server. Failures are noted here
 * and reported once a sweep, so that the code for each event need not test for them. */
#pragma once

#include "grm/tables/job.h"

/* A name or a site, which remembers its code in the frame being built. */
struct label {
    uint64_t frame;
    int64_t code;
    char text[];
};

struct output {
    const char *job;
    struct publisher *publisher;
    struct outlet *outlets[PUBLISHED_TABLE_COUNT];
    struct builder *events;
    uint64_t frame; /* counts the frames of events, from 1 */
    struct map labels[Event_COLUMNS];
    struct label *kinds[EVENT_KIND_COUNT];
    size_t rows_this_period, rows_last_period;
    bool failed;
    struct error failure;
};

/* Fills a zeroed output. Free it even after a failure. Borrows `job`. */
int output_open(struct output *output, const char *url, const char *job, struct error *err);
void output_free(struct output *output);

void output_fail_for_memory(struct output *output);

/* The one label with this text in this column of Event. NULL for NULL, or after a failure. */
struct label *output_label(struct output *output, size_t column, const char *text);
void output_code_label(struct output *output, size_t column, struct label *label);

/* Adds a row to any table but Event, and fills in its Job. */
void output_add_row(struct output *output, enum grm_table table, struct value *row);
/* Queues the table's rows, if any. Frames reach a consumer in the order they were sealed. */
void output_seal(struct output *output, enum grm_table table);
/* Call it every watermark period. */
void output_end_period(struct output *output);

static inline void output_put(struct output *output, size_t column, size_t row, int64_t word)
{
    builder_put(&output->events->columns.items[column], row, word);
}

static inline void output_put_label(struct output *output, size_t column, size_t row,
                                    struct label *label)
{
    if (!label)
        return;
    if (__builtin_expect(label->frame != output->frame, 0))
        output_code_label(output, column, label);
    output_put(output, column, row, label->code);
}

/* One record makes at most this many rows, so there is always room for one more record. */
enum { ROWS_PER_RECORD = 8 };
