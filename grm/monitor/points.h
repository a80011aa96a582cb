/* Gives each point that a process defines its name and its site, and decides which of the program's
 * functions are recorded. */
#pragma once

#include "grm/monitor/output.h"
#include "grm/monitor/symbols.h"

/* Start with it zeroed but for the first two. */
struct points {
    struct output *output;
    const struct ticket *ticket; /* for its patterns */
    struct symbols symbols;
    struct map paths; /* by the name that sites give the file */
};

struct point_definition {
    enum definition_kind kind;
    const char *name; /* may be NULL */
    const char *file;
    uint32_t line;
    struct code_address code;
};

struct point *points_define(struct points *points, struct point_definition definition, int64_t now);

/* A function whose calls have averaged less than this, after so many, is dropped. */
enum { SHORT_CALL_NS = 5000, FREQUENT_CALLS = 100000 };

/* Call it when a watched function has made FREQUENT_CALLS more. */
void point_review(struct output *output, struct point *point, int64_t now);
