/* A servlet turns HTTP requests into calls of one service. */
#pragma once

#include "common/web/http.h"
#include "consumer/consumer.h"
#include "producer/producer.h"
#include "server/capacities.h"

/* Clients see the version of R-GMA that this server stands in for, and then its own. */
#define SERVICE_VERSION "6.2.0+" PACKAGE_VERSION

struct services {
    struct schema *schema;
    struct registry *registry;
    struct producers *producers;
    struct consumers *consumers;
    struct database *database, *stores; /* of definitions, tokens and grants; and of named stores */
    struct federation *federation;      /* NULL for a server on its own */
    struct tls_host *tls;               /* NULL without HTTPS */
    const struct server_settings *settings;
    struct rations *rations;
    const char *url, *host;
    const char *owner;     /* the subject of the user who runs the server */
    struct caller *itself; /* the owner of the producers that the server makes */
    int port;              /* of HTTPS */
    int64_t start_time;
    int64_t epoch;                /* the wall clock less the monotonic one, at the start */
    _Atomic int64_t last_request; /* monotonic */
    atomic_int busy_requests, most_requests; /* pops that may wait are not counted */
};

enum servlet_kind {
    SERVLET_PRIMARY = PRODUCER_PRIMARY,
    SERVLET_SECONDARY = PRODUCER_SECONDARY,
    SERVLET_ON_DEMAND = PRODUCER_ON_DEMAND,
    SERVLET_CONSUMER,
    SERVLET_SCHEMA,
    SERVLET_REGISTRY,
    SERVLET_SERVICE,
    SERVLET_COUNT,
};

extern const char *const servlet_names[SERVLET_COUNT];

/* One request on its way through a servlet. */
struct call {
    struct services *services;
    struct http_request *request;
    struct http_reply *reply;
    struct caller *caller;
    enum servlet_kind servlet;
    struct error err;
    bool failed;   /* a parameter was missing or wrong */
    size_t stored; /* how many inserts succeeded before a failure */
};

/* Which servlets answer an operation, and how the server treats it. */
#define AT(servlet) (1U << SERVLET_##servlet)
#define AT_PRODUCERS (AT(PRIMARY) | AT(SECONDARY) | AT(ON_DEMAND))
enum {
    CREATES = 1 << 8, /* a resource */
    INSERTS = 1 << 9,
    WAITS = 1 << 10,
    READS_SHARED = 1 << 11, /* what another server may just have changed */
};

struct operation {
    const char *name;
    int (*run)(struct call *call); /* writes the reply, or returns -1 with call->err filled */
    unsigned traits;
};

/* Each list ends with a NULL name. */
extern const struct operation schema_operations[], registry_operations[], producer_operations[],
    consumer_operations[], service_operations[], property_operations[];

int metrics_serve(struct call *call);

/* The http_handler for `struct services`. */
void servlets_handle(void *services, struct http_request *request, struct http_reply *reply);
/* Its http_payer. */
int servlets_find_payer(void *services, struct http_request *request, struct ration **ration,
                        struct error *err);

/* These read a parameter. On a fault they set call->failed and give a harmless value, so read all
 * parameters and then check once. */
const char *call_text(struct call *call, const char *name);
const char *call_optional_text(struct call *call, const char *name);
int64_t call_number(struct call *call, const char *name, int64_t low, int64_t high);
int64_t call_optional_number(struct call *call, const char *name, int64_t low, int64_t high,
                             int64_t otherwise);
bool call_boolean(struct call *call, const char *name);
/* One of these words, in any letter case. Returns its position. */
size_t call_choice(struct call *call, const char *name, const char *const *words, size_t count);
/* Fails unless the caller is another server of the relation's VDB. */
int call_require_peer(struct call *call, const struct relation *relation);
/* The resource that `connectionId` names. */
struct claim call_claim(struct call *call);
/* Those of the call's servlet. */
struct resources *call_resources(const struct call *call);
