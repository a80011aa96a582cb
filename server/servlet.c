#include "server/servlet.h"

#include "common/base/number.h"
#include "server/authentication.h"
#include "server/browser.h"
#include "server/hosts.h"
#include "server/reply.h"

#include <limits.h>
#include <stdio.h>
#include <strings.h>

const char *const servlet_names[SERVLET_COUNT] = {
    "PrimaryProducerServlet",
    "SecondaryProducerServlet",
    "OnDemandProducerServlet",
    "ConsumerServlet",
    "SchemaServlet",
    "RegistryServlet",
    "RGMAService",
};

/* A site may have chosen another prefix than R-GMA, so any one is taken. */
static const struct operation *find_operation(struct call *call, const char *path)
{
    static const struct operation *const lists[] = {producer_operations, consumer_operations,
                                                    schema_operations,   registry_operations,
                                                    service_operations,  property_operations};
    const char *name = strrchr(path, '/'),
               *servlet = name ? memrchr(path, '/', (size_t)(name - path)) : NULL;

    for (call->servlet = 0; servlet && call->servlet < SERVLET_COUNT; call->servlet++) {
        size_t size = strlen(servlet_names[call->servlet]);

        if (servlet + 1 + size != name ||
            strncmp(servlet + 1, servlet_names[call->servlet], size) != 0)
            continue;
        for (size_t i = 0; i < COUNT_OF(lists); i++)
            for (const struct operation *operation = lists[i]; operation->name; operation++)
                if (operation->traits & 1U << call->servlet && !strcmp(name + 1, operation->name))
                    return operation;
    }
    return NULL;
}

static int run(struct call *call, const struct operation *operation)
{
    const char *client_list = call->services->settings->client_list;

    if (operation->traits & CREATES && client_list && !call->caller->local &&
        host_check_listed(client_list, call->caller, &call->err) < 0)
        return -1;
    if (browser_check_origin(call->request, operation->name, &call->err) < 0)
        return -1;
    if (http_check(call->request, &call->err) < 0)
        return -1;
    if (operation->traits & READS_SHARED || call->servlet == SERVLET_SCHEMA ||
        call->servlet == SERVLET_REGISTRY)
        federation_catch_up(call->services->federation);
    return operation->run(call);
}

static bool wants_metrics(const struct call *call)
{
    return !strcmp(http_path(call->request), "/metrics");
}

static int dispatch(struct call *call)
{
    const struct operation *operation = find_operation(
        call, wants_metrics(call) ? "/RGMAService/getMetrics" : http_path(call->request));
    struct services *services = call->services;

    if (!(call->caller = authenticate(services, call->request, &call->err))) {
        http_add_header(call->reply, "Connection", "close"); /* the next may have a new proxy */
        return -1;
    }
    if (!operation)
        return error_set(&call->err, "no such operation: %s", http_path(call->request));

    services->last_request = clock_monotonic();

    int weight = !(operation->traits & WAITS);
    int busy = atomic_fetch_add(&services->busy_requests, weight) + weight;
    if (busy > services->most_requests)
        services->most_requests = busy;

    /* Only what makes more work is refused, so that a busy user can always close things. */
    struct ration *ration = call->caller->ration;
    bool is_counted = weight && ration_take(ration, GOOD_REQUESTS, 1, &call->err) == 0;
    int status = is_counted || !(operation->traits & (CREATES | INSERTS))
                     ? run(call, operation)
                     : error_prefix(&call->err, "too busy");
    ration_add(ration, GOOD_REQUESTS, -is_counted);
    services->busy_requests -= weight;
    return status;
}

void servlets_handle(void *services, struct http_request *request, struct http_reply *reply)
{
    struct call call = {.services = services, .request = request, .reply = reply};

    if (browser_serve_page(request, reply) || dispatch(&call) >= 0)
        return;
    reply_error(&call);
    if (wants_metrics(&call)) /* Prometheus looks only at the status */
        reply->status = 403;
}

int servlets_find_payer(void *services, struct http_request *request, struct ration **ration,
                        struct error *err)
{
    struct caller *caller = authenticate(services, request, err);

    *ration = caller ? caller->ration : NULL;
    return caller ? 0 : -1;
}

static void refuse(struct call *call, const char *name, const char *why)
{
    if (!call->failed)
        error_set(&call->err, "parameter %s %s", name, why);
    call->failed = true;
}

const char *call_text(struct call *call, const char *name)
{
    if (!http_parameter(call->request, name))
        refuse(call, name, "is missing");
    return call_optional_text(call, name);
}

const char *call_optional_text(struct call *call, const char *name)
{
    const char *text = http_parameter(call->request, name);

    return text ? text : "";
}

int64_t call_number(struct call *call, const char *name, int64_t low, int64_t high)
{
    int64_t number;

    if (number_parse(call_text(call, name), low, high, &number))
        return number;

    char why[80];
    snprintf(why, sizeof why, "must be a whole number from %lld to %lld", (long long)low,
             (long long)high);
    refuse(call, name, why);
    return low;
}

int64_t call_optional_number(struct call *call, const char *name, int64_t low, int64_t high,
                             int64_t otherwise)
{
    return http_parameter(call->request, name) ? call_number(call, name, low, high) : otherwise;
}

size_t call_choice(struct call *call, const char *name, const char *const *words, size_t count)
{
    const char *text = call_text(call, name);
    struct buffer why = {0};

    for (size_t i = 0; i < count; i++)
        if (!strcasecmp(text, words[i]))
            return i;
    for (size_t i = 0; i < count; i++)
        buffer_printf(&why, "%s %s", !i ? "must be" : i + 1 < count ? "," : " or", words[i]);
    refuse(call, name, buffer_text(&why));
    buffer_free(&why);
    return 0;
}

bool call_boolean(struct call *call, const char *name)
{
    return call_choice(call, name, (const char *[]){"false", "true"}, 2);
}

int call_require_peer(struct call *call, const struct relation *relation)
{
    return federation_admits(call->services->federation, relation, call->caller)
               ? 0
               : error_set(&call->err, "%s is not a server of the VDB of %s", call->caller->subject,
                           relation->table.full_name);
}

struct claim call_claim(struct call *call)
{
    return (struct claim){call->caller, call->servlet == SERVLET_CONSUMER ? 0 : (int)call->servlet,
                          (int)call_number(call, "connectionId", INT_MIN, INT_MAX)};
}

struct resources *call_resources(const struct call *call)
{
    return call->servlet == SERVLET_CONSUMER ? consumers_resources(call->services->consumers)
                                             : producers_resources(call->services->producers);
}
