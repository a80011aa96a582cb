/* The mediator shows a consumer's query each table as one, whoever publishes its rows. */
#pragma once

#include "common/base/map.h"
#include "common/base/protocol.h"
#include "common/table/source.h"
#include "registry/registry.h"
#include "schema/schema.h"

#define WARNING_INCOMPLETE \
    "The server no longer holds the oldest rows that the query asks for - results are incomplete"

struct mediator {
    struct catalog catalog;
    struct schema *schema;
    struct registry *registry;
    enum query_type type;
    int64_t since; /* monotonic: rows that arrived earlier are not wanted */
    struct map snapshots;
    struct buffer warnings; /* for the next reply */
};

/* A one-time query takes its snapshot of a table when it first opens that through `catalog`. */
void mediator_init(struct mediator *mediator, struct schema *schema, struct registry *registry,
                   enum query_type type, int64_t since);
/* Lets go of the snapshots, so that their rows can expire. No query may be using them. */
void mediator_release(struct mediator *mediator);
void mediator_free(struct mediator *mediator);

void mediator_warn(struct mediator *mediator, const char *warning);
