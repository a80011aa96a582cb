/* The inner table of a join, held in memory and hashed by the join's equalities, and sorted for a
 * range. SQLite builds no index on a virtual table, and would read all of it again for each outer
 * row. */
#pragma once

#include "common/base/map.h"
#include "common/db/pass.h"

struct join_row {
    struct join_row *next_with_key, *next_of_all;
    int64_t number;
    struct value values[]; /* of the columns that the plan uses */
};

/* Start with it zeroed. */
struct join_index {
    const struct plan *plan;
    struct join_row *first, *last;
    struct map keys, texts;
    ARRAY(size_t) positions; /* of each column among a row's values */
    struct buffer key;
    size_t size;
};

/* Reads a newly started pass to its end. */
int join_index_build(struct join_index *index, struct pass *pass, struct error *err);
/* The rows that may match some operands: from `row` up to, and without, `end`. */
struct join_match {
    const struct join_row *row, *end;
    bool by_key; /* then go on through `next_with_key` */
};

struct join_match join_index_find(struct join_index *index, sqlite3_value **operands);
void join_index_free(struct join_index *index);
