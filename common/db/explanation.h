/* The answer to EXPLAIN: who is asked, and what runs where. It is gathered as a SELECT of its own
 * rows, so that it reaches the user as any result does. */
#pragma once

#include "common/table/source.h"

/* Start with it zeroed. */
struct explanation {
    struct buffer sql;
    size_t steps;
};

/* The statement after EXPLAIN or EXPLAIN QUERY PLAN; NULL if `sql` is no such request. */
const char *sql_explained(const char *sql);
/* Does nothing unless the catalog has an explanation. */
void explain(struct catalog *catalog, const char *place, const char *format, ...) PRINTF_LIKE(3);
/* The same for work that has a condition, which may be NULL. */
void explain_where(struct catalog *catalog, const char *place, const char *work,
                   const struct table *table, const struct condition *where);
/* Takes the explanation from the catalog, and gives its SELECT for the caller to free. It passes on
 * a negative `status` as NULL. */
char *explanation_end(struct catalog *catalog, int status, struct error *err);
