/* getProperty: what a browser or a health check wants to know. */
#include "common/base/number.h"
#include "server/reply.h"

#include <strings.h>

enum { MAX_LISTED_RESOURCES = 100 };
enum property { SERVICE_STATUS, SERVICE_DETAILS, RESOURCES, RESOURCE_STATUS };

static void open_service(struct buffer *out, const struct call *call, bool details)
{
    const struct services *services = call->services;
    bool busy = services->busy_requests > MAX_BUSY_REQUESTS;

    buffer_append_text(out, "<Service");
    xml_append_text(out, "StatusCode", busy ? "BUSY" : "OK");
    xml_append_text(out, "StatusMessage", busy ? "Too many requests are at work" : "Running");
    xml_append_text(out, "ServiceVersion", SERVICE_VERSION);
    xml_append_number(out, "ServiceTimeMillis", clock_wall() / MILLISECOND);
    xml_append_number(out, "ServiceStartTimeMillis", services->start_time / MILLISECOND);
    xml_append_number(out, "CurrentRequestCount", services->busy_requests);
    xml_append_number(out, "HighestRequestCount", services->most_requests);
    xml_append_number(out, "MaximumRequestCount", MAX_BUSY_REQUESTS);
    if (details) { /* R-GMA 6's server check reads the last two */
        xml_append_text(out, "ServiceURL", services->url);
        xml_append_text(out, "SharedStore", services->settings->is_users_own ? KEPT_STORE : "");
        xml_append_text(out, "JVMVersion", "none");
        xml_append_number(out, "JVMGCHeapUsePercentage", 0);
    }
    buffer_append_byte(out, '>');
}

struct listing {
    const struct call *call;
    struct buffer *out;
    int64_t wanted_id; /* negative for all */
    int64_t count;
};

/* Only its owner and the server's learn whose a resource is. */
static void list_resource(struct resource *resource, void *context)
{
    struct listing *listing = context;
    const struct call *call = listing->call;
    struct buffer *out = listing->out;

    if ((call->servlet != SERVLET_CONSUMER && resource->kind != (int)call->servlet) ||
        (listing->wanted_id >= 0 && listing->wanted_id != resource->id) ||
        listing->count++ >= MAX_LISTED_RESOURCES)
        return;
    buffer_append_text(out, "<Resource");
    xml_append_number(out, "ID", resource->id);
    xml_append_text(out, "Status", resource->closed ? "CLOSED" : "ACTIVE");
    xml_append_number(out, "UserLastContactIntervalMillis",
                      MAX(clock_monotonic() - resource->last_used, 0) / MILLISECOND);
    if (call->caller->owns_server || !strcmp(call->caller->subject, resource->owner->subject)) {
        xml_append_text(out, "Owner", resource->owner->subject);
        xml_append_text(out, "ClientHostName", resource->owner->host);
    }
    buffer_append_text(out, "/>");
}

static int describe_resources(struct call *call, enum property property)
{
    struct listing listing = {
        call, reply_xml(call),
        property == RESOURCES ? -1 : call_number(call, "parameter", 0, INT32_MAX), 0};

    if (call->failed)
        return -1;
    open_service(listing.out, call, false);
    resources_each(call_resources(call), list_resource, &listing);
    buffer_append_text(listing.out, "</Service>");
    return listing.count || property == RESOURCES
               ? 0
               : error_set(&call->err, "there is no resource %lld", (long long)listing.wanted_id);
}

struct counts {
    struct registry *registry;
    int64_t tables, producers;
};

static void count_producer(void *context, const struct registration *)
{
    ((struct counts *)context)->producers++;
}

static void count_table(void *context, const struct relation *relation)
{
    struct counts *counts = context;

    counts->tables++;
    if (relation == relation->base)
        registry_find(counts->registry,
                      &(struct interest){relation, NULL, count_producer, counts, {0}});
}

static void describe_vdb(struct call *call, const json_t *vdb, struct buffer *out)
{
    struct counts counts = {.registry = call->services->registry};
    const char *master = json_text_at(vdb, "master");

    schema_list(call->services->schema, call->caller, json_text_at(vdb, "name"), count_table,
                &counts, &call->err);
    buffer_append_text(out, "<VDB");
    xml_append_text(out, "ID", json_text_at(vdb, "name"));
    xml_append_text(out, "MasterURL", *master ? master : call->services->url);
    xml_append_number(out, "TableCount", counts.tables);
    xml_append_number(out, "ProducerCount", counts.producers);
    buffer_append_text(out, "/>");
}

static int describe_vdbs(struct call *call, enum property property)
{
    const char *root = call->servlet == SERVLET_SCHEMA ? "Schema" : "Registry";
    const char *wanted = property == RESOURCES ? NULL : call_text(call, "parameter");
    json_t *vdbs = schema_vdbs(call->services->schema), *vdb;
    struct buffer *out = reply_xml(call);
    size_t i, found = 0;

    buffer_printf(out, "<%s>", root);
    json_array_foreach (vdbs, i, vdb) {
        if (!wanted || !strcasecmp(wanted, json_text_at(vdb, "name"))) {
            describe_vdb(call, vdb, out);
            found++;
        }
    }
    buffer_printf(out, "</%s>", root);
    json_decref(vdbs);
    return found || !wanted ? 0 : error_set(&call->err, "no such VDB: %s", wanted);
}

static int get_property(struct call *call)
{
    static const char *const names[] = {"serviceStatus", "serviceStatusDetails", "resources",
                                        "resourceStatus"};
    enum property property = call_choice(call, "name", names, COUNT_OF(names));

    if (call->failed)
        return -1;
    if (property >= RESOURCES)
        return (call->servlet <= SERVLET_CONSUMER ? describe_resources : describe_vdbs)(call,
                                                                                        property);
    open_service(reply_xml(call), call, property == SERVICE_DETAILS);
    buffer_append_text(&call->reply->body, "</Service>");
    return 0;
}

const struct operation property_operations[] = {
    {"getProperty", get_property, AT_PRODUCERS | AT(CONSUMER) | AT(SCHEMA) | AT(REGISTRY)},
    {0},
};
