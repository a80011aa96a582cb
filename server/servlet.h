/* A servlet turns HTTP requests into calls of one service. */
#pragma once

#include "common/web/http.h"
#include "consumer/consumer.h"
#include "producer/producer.h"

struct services {
    struct schema *schema;
    struct registry *registry;
    struct producers *producers;
    struct consumers *consumers;
    const char *url;
};

/* One request on its way through a servlet. */
struct call {
    struct services *services;
    struct http_request *request;
    struct http_reply *reply;
    struct error err;
    bool failed;   /* a parameter was missing or wrong */
    size_t stored; /* how many inserts succeeded before a failure */
};

struct operation {
    const char *name;
    int (*run)(struct call *call); /* writes the reply, or returns -1 with call->err filled */
};

/* Each list ends with a NULL name. */
extern const struct operation schema_operations[], registry_operations[], producer_operations[],
    consumer_operations[];

/* The http_handler for `struct services`. */
void servlets_handle(void *services, struct http_request *request, struct http_reply *reply);

/* These read a parameter. On a fault they set call->failed and give a harmless value, so read all
 * parameters and then check once. */
const char *call_text(struct call *call, const char *name);
const char *call_optional_text(struct call *call, const char *name);
int64_t call_number(struct call *call, const char *name, int64_t low, int64_t high);
int64_t call_optional_number(struct call *call, const char *name, int64_t low, int64_t high,
                             int64_t otherwise);
bool call_boolean(struct call *call, const char *name);
int call_resource(struct call *call);
/* The table that `vdbName` and `tableName` name; NULL on a fault. */
const struct table *call_table(struct call *call);
