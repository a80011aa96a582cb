/* The page's questions that may take long: SQL and statistics. They read the trace on their own, so
 * that the diagram does not wait for them. Any thread may ask, and a new question ends the last. */
#pragma once

#include "grm/analysis/statistics.h"
#include "grm/analysis/trace_catalog.h"

#include <pthread.h>

/* Start with it zeroed but for `path`, which it borrows, and `lock`. */
struct inquiry {
    const char *path;
    pthread_mutex_t lock;
    atomic_bool cancelled;
    struct trace_catalog catalog;
};

/* A line with the columns' names, and then pages as json_page_add() makes them. */
int inquiry_query(struct inquiry *inquiry, const char *sql, struct buffer *out, struct error *err);
int inquiry_statistics(struct inquiry *inquiry, struct stretch_of_time stretch, struct buffer *out,
                       struct error *err);
void inquiry_free(struct inquiry *inquiry);
