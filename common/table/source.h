/* Where a query finds a table's rows: a snapshot of producers, a trace, or frames in hand. */
#pragma once

#include "common/table/condition.h"

struct cursor;

/* Gives the next frame, which the caller releases. Returns 1, 0 at the end, or -1. */
typedef int cursor_next(struct cursor *cursor, struct frame **frame, struct error *err);

/* One pass over a source. Implementations put this first in their own struct. */
struct cursor {
    cursor_next *next;
    void (*clean_up)(struct cursor *cursor); /* may be NULL */
};

/* Returns a zeroed struct of `size` bytes that starts with the cursor. */
void *cursor_create(size_t size, cursor_next *next, struct error *err);
void cursor_close(struct cursor *cursor); /* accepts NULL */

/* Every pass over a source gives the same rows. */
struct source {
    const struct table *table;
    double rows; /* a rough count, for choosing the order of a join */
    struct cursor *(*open)(struct source *source, struct error *err);
};

/* Finds the sources that a statement names. They must outlive the query. */
struct catalog {
    /* `vdb` is NULL for a bare name. Returns NULL if there is no such table. */
    const struct table *(*find)(struct catalog *catalog, const char *vdb, const char *name);
    /* The source may leave out rows that fail `where`, if that is given. */
    struct source *(*open)(struct catalog *catalog, const struct table *table,
                           const struct condition *where, struct error *err);
    /* A frame could not be decoded, and the query went on without it. */
    void (*warn)(struct catalog *catalog, const char *warning);
    atomic_bool *cancelled; /* another thread may set it to end a query; NULL if none will */
    struct explanation *explanation; /* while a query is only planned, for EXPLAIN */
};

/* Turns the failure to scan a frame into a warning, if the frame was at fault. */
int catalog_pass_over(struct catalog *catalog, const struct error *failure);

/* A source over frames in hand. */
struct frame_source {
    struct source source;
    frame_list frames;
};

void frame_source_init(struct frame_source *source, const struct table *table);
/* Puts the frames from `first` on, which a query will hold until its end, on its tab. */
int frames_charge(const frame_list *frames, size_t first, struct error *err);
