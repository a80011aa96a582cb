/* One pass, row by row, over the rows of a source that a plan admits. */
#pragma once

#include "common/db/plan.h"
#include "common/table/scan.h"
#include "common/table/source.h"

/* Start with it zeroed. */
struct pass {
    const struct plan *plan;
    struct catalog *catalog;
    struct cursor *cursor;
    struct scan scan;
    bool all_chosen;
    size_t row, rows;    /* in the present frame */
    int64_t rows_before; /* in all earlier frames */
};

/* Takes over `where`. The pass stands before its first row. */
int pass_start(struct pass *pass, const struct plan *plan, struct catalog *catalog,
               struct source *source, struct condition *where, struct error *err);
/* Returns 1 on a row, 0 at the end, or -1. */
int pass_advance(struct pass *pass, struct error *err);
void pass_free(struct pass *pass);

/* The plan must use the column. */
static inline struct value pass_value(const struct pass *pass, size_t column)
{
    return batch_value(&pass->scan.batch, column, pass->row);
}

/* The same in every pass, whatever its condition. */
static inline int64_t pass_row_number(const struct pass *pass)
{
    return pass->rows_before + (int64_t)pass->row + 1;
}
