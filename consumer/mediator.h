/* The mediator shows a consumer's query each table as one, whoever publishes its rows. */
#pragma once

#include "common/base/map.h"
#include "common/base/protocol.h"
#include "common/db/query.h"
#include "registry/federation.h"

#define WARNING_INCOMPLETE \
    "A producer no longer holds, or never got, some rows that the query asks for - results are " \
    "incomplete"

/* A producer that a directed query names. */
struct endpoint {
    int id;
    enum producer_kind kind;
};

/* What a query asks for, besides its SELECT. */
struct query_terms {
    enum query_type type;
    struct caller *caller;
    int64_t interval;                 /* how far back it looks; negative if not given */
    const struct endpoint *endpoints; /* with none, the registry chooses */
    size_t endpoint_count;
    struct caller *reader; /* the caller, less the grants that it has lost; the mediator sets it */
    char vdb[TABLE_MAX_NAME + 1]; /* of a bare table name; empty for the default */
    /* Another server asks for this one's part of a query, and has applied its user's rights. */
    struct {
        bool asks;
        int64_t cut_off, table_id; /* a SELECT sees no other table */
        const char *predicate;     /* which a one-time query's rows must meet; only for its start */
    } peer;
};

struct mediator {
    struct catalog catalog;
    struct schema *schema;
    struct registry *registry;
    struct federation *federation; /* may be NULL */
    bool gives_part; /* of an aggregate: only primary producers, and only this server's */
    struct query_terms terms;
    int64_t cut_off;           /* rows with an earlier RgmaTimestamp are not wanted */
    _Atomic int64_t stop_time; /* monotonic: when it was aborted, or times out */
    uint64_t revocations;      /* how often terms.reader has changed */
    struct map relations, snapshots;
    struct frame *heading;
    ARRAY(const char *) types; /* of the result's columns; NULL for an expression */
    struct buffer warnings;    /* for the next reply */
};

/* Copies `terms`. A one-time query takes its snapshot of a table when it first opens that through
 * `catalog`. Free the mediator even after a failure. */
int mediator_init(struct mediator *mediator, struct schema *schema, struct registry *registry,
                  struct federation *federation, struct query_terms terms, struct error *err);
/* Lets go of the definitions and snapshots that the catalog gave out. */
void mediator_release(struct mediator *mediator);
void mediator_free(struct mediator *mediator);

static inline bool mediator_has_peers(const struct mediator *mediator)
{
    return mediator->federation && !mediator->terms.peer.asks;
}

/* Gives up the grants that the caller no longer has. */
int mediator_follow_grants(struct mediator *mediator, const struct caller *now, struct error *err);
/* Whether the query is to ask this producer. */
bool mediator_chooses(const struct mediator *mediator, const struct registration *registration);
/* Warns of what the producers that there are now cannot answer. */
void mediator_survey(struct mediator *mediator, const struct relation *relation,
                     const struct condition *where);
/* Notes the result's columns. */
int mediator_describe(struct mediator *mediator, struct query *query, struct error *err);
void mediator_warn(struct mediator *mediator, const char *warning);

/* The rows of a consumer's query, as they become ready. Implementations put this first. */
struct answer {
    /* Appends to `out`, waiting until the monotonic `deadline` at most. Returns 1 if there may be
     * more at once, 0 if not, or -1. */
    int (*read)(struct answer *answer, int64_t deadline, frame_list *out, struct error *err);
    /* The mediator's stop time has come. Unlike the others, any thread may call it at any time. */
    void (*interrupt)(struct answer *answer);
    void (*free)(struct answer *answer);
    bool ended;
};
