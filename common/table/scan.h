/* Filters and projects frames. Use a scan from one thread at a time. */
#pragma once

#include "common/table/builder.h"
#include "common/table/condition.h"

/* Start with the scan zeroed but for `table`, which it borrows, and `where`, which it owns. */
struct scan {
    const struct table *table;
    struct condition *where;
    ARRAY(size_t) outputs; /* the table's column behind each column of `builder` */
    struct builder builder;
    struct batch batch;
    ARRAY(uint8_t) chosen;
};

int scan_add_output(struct scan *scan, size_t column, const char *name, struct error *err);
void scan_free(struct scan *scan);

/* Loads `frame` into scan->batch, and applies the condition. Returns a verdict, or -1. With
 * VERDICT_SOME_ROWS, scan->chosen marks them. */
int scan_choose(struct scan *scan, struct frame *frame, struct error *err);

/* Appends the chosen rows and columns of `frame`, if there are any, to `out`. When all rows are
 * chosen nothing is decoded, and they keep their identity. */
int scan_frame(struct scan *scan, struct frame *frame, frame_list *out, struct error *err);

/* Fills one column of a builder with the chosen rows of one column of a batch. */
int scan_gather(struct builder *builder, size_t output, struct batch *batch, size_t input,
                const uint8_t *chosen, struct error *err);
