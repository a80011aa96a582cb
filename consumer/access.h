/* The rows of a table or view that one query may see. Stored frames pass through here before a
 * query gets them, so no aggregate or error message can tell of the others. */
#pragma once

#include "common/table/sieve.h"
#include "consumer/mediator.h"

struct access {
    const struct relation *relation;
    struct condition *where; /* on the base table; NULL for all rows */
};

/* The rows that the rules let the query's caller read, that meet `predicate`, and whose
 * RgmaTimestamp is not before `cut_off`. Fills a zeroed access, which the caller frees even after a
 * failure. */
int access_open(struct access *access, const struct relation *relation,
                const struct query_terms *terms, const char *predicate, int64_t cut_off,
                struct error *err);
void access_free(struct access *access);

/* Borrows the access and `seen`, which may be NULL. */
static inline struct sieve access_sieve(const struct access *access, struct seen *seen)
{
    return (struct sieve){
        .table = &access->relation->base->table, .where = access->where, .seen = seen};
}
