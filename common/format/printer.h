/* Prints query results as a grid, CSV or JSON lines. */
#pragma once

#include "common/table/batch.h"

#include <stdio.h>

struct printer;

/* One way to print. Each step reads printer->batch and appends to printer->text; some are NULL. */
struct format {
    const char *name;
    void (*heading)(struct printer *printer);
    void (*rows)(struct printer *printer);
    void (*finish)(struct printer *printer);
};

extern const struct format grid_format, csv_format, json_format;

/* NULL for an unknown name. */
const struct format *format_named(const char *name);

/* Start with it zeroed but for `format` and `out`. */
struct printer {
    const struct format *format;
    FILE *out;
    bool headless; /* for a grid */
    bool started, terminal;
    struct batch batch;
    struct buffer text, cell;
    ARRAY(size_t) widths; /* of the grid that is open */
};

/* The first frame gives the heading, and may have no rows. Everything is flushed on return. */
int printer_add(struct printer *printer, struct frame *frame, struct error *err);
/* Ends the output, and frees the printer. */
int printer_finish(struct printer *printer, struct error *err);
