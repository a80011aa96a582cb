/* The tuples of one part of a space, in an SQLite file. Changes are gathered into one transaction,
 * and none may be told of until shelves_commit(). Times are milliseconds since the Unix epoch. */
#pragma once

#include "common/db/database.h"
#include "grid/space/tuple.h"

struct shelves {
    struct database *database;
    int64_t part; /* a number that was drawn when the file was made */
    int64_t tuples, size, quota;
    bool is_changing;
    bool has_failed; /* this transaction will be undone */
    struct error failure;
};

/* Who asks. The leases that a holder takes can be ended together. */
struct asker {
    const char *subject, *space;
    int64_t holder, now;
};

/* The file belongs to the space `name`. Close the shelves even after a failure. */
int shelves_open(struct shelves *shelves, const char *path, const char *name, int64_t quota,
                 struct error *err);
void shelves_close(struct shelves *shelves);

/* Carries out a request, unless it has done so before. Returns 1 with the payload of the answer
 * YES, 0 for NO, or -1 for a refusal. */
int shelves_apply(struct shelves *shelves, struct asker asker, enum packet_type type,
                  const struct space_request *request, struct buffer *answer, struct error *err);
/* Forgets a client's last request, which it will not make again. */
void shelves_forget(struct shelves *shelves, const char *subject, int64_t client);
/* These two return whether any tuple has come back. */
bool shelves_expire(struct shelves *shelves, int64_t now);
bool shelves_end_leases(struct shelves *shelves, int64_t holder);
/* After a failure, nothing since the last commit has happened. */
int shelves_commit(struct shelves *shelves, struct error *err);

int64_t shelves_count_leased(struct shelves *shelves);
/* The oldest 1,000, as: number, space, the end of its lease or 0, and the tuple unless it is large.
 */
int shelves_list(struct shelves *shelves, database_visitor *visit, void *context,
                 struct error *err);
