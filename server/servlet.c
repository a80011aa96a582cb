#include "server/servlet.h"

#include "common/base/number.h"
#include "producer/resource.h"
#include "server/reply.h"

#include <limits.h>
#include <strings.h>
#include <unistd.h>

static int get_termination_interval(struct call *call)
{
    return reply_number(call, TERMINATION_INTERVAL / SECOND);
}

static const struct operation service_operations[] = {
    {"getTerminationInterval", get_termination_interval},
    {0},
};

static const struct {
    const char *path;
    const struct operation *operations;
} servlets[] = {
    {"/R-GMA/RGMAService/", service_operations},
    {"/R-GMA/SchemaServlet/", schema_operations},
    {"/R-GMA/RegistryServlet/", registry_operations},
    {"/R-GMA/PrimaryProducerServlet/", producer_operations},
    {"/R-GMA/ConsumerServlet/", consumer_operations},
};

static int dispatch(struct call *call)
{
    const char *path = http_path(call->request);

    if (http_peer_user(call->request) != geteuid())
        return error_set(&call->err, "this server serves only the user who started it");
    for (size_t i = 0; i < COUNT_OF(servlets); i++) {
        size_t size = strlen(servlets[i].path);

        if (strncmp(path, servlets[i].path, size) != 0)
            continue;
        for (const struct operation *operation = servlets[i].operations; operation->name;
             operation++)
            if (!strcmp(path + size, operation->name))
                return operation->run(call);
    }
    return error_set(&call->err, "no such operation: %s", path);
}

void servlets_handle(void *services, struct http_request *request, struct http_reply *reply)
{
    struct call call = {.services = services, .request = request, .reply = reply};

    if (dispatch(&call) < 0)
        reply_error(&call);
}

static void refuse(struct call *call, const char *name, const char *why)
{
    if (!call->failed)
        error_set(&call->err, "parameter %s %s", name, why);
    call->failed = true;
}

const char *call_text(struct call *call, const char *name)
{
    if (!http_parameter(call->request, name, 0))
        refuse(call, name, "is missing");
    return call_optional_text(call, name);
}

const char *call_optional_text(struct call *call, const char *name)
{
    const char *text = http_parameter(call->request, name, 0);

    return text ? text : "";
}

int64_t call_number(struct call *call, const char *name, int64_t low, int64_t high)
{
    int64_t number;

    if (number_parse(call_text(call, name), low, high, &number))
        return number;
    refuse(call, name, "is not a whole number in its range");
    return low;
}

int64_t call_optional_number(struct call *call, const char *name, int64_t low, int64_t high,
                             int64_t otherwise)
{
    return http_parameter(call->request, name, 0) ? call_number(call, name, low, high) : otherwise;
}

bool call_boolean(struct call *call, const char *name)
{
    const char *text = call_text(call, name);

    if (strcasecmp(text, "true") != 0 && strcasecmp(text, "false") != 0)
        refuse(call, name, "must be true or false");
    return !strcasecmp(text, "true");
}

int call_resource(struct call *call)
{
    return (int)call_number(call, "connectionId", 0, INT_MAX);
}

const struct table *call_table(struct call *call)
{
    const char *vdb = call_text(call, "vdbName"), *name = call_text(call, "tableName");

    return call->failed ? NULL : schema_find(call->services->schema, vdb, name, &call->err);
}
