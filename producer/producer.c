#include "producer/producer.h"

#include "common/sql/where.h"
#include "producer/admit.h"
#include "producer/resource.h"

#include <limits.h>
#include <unistd.h>

struct producers {
    struct schema *schema;
    struct registry *registry;
    struct storage storage;
    struct resources all;
    char host[HOST_NAME_MAX + 1];
};

struct declared_table {
    struct registration registration;
    struct store *store;
    int64_t latest_retention;
    struct frame_label expected; /* the origin last heard from, and its next row */
};

struct producer {
    struct resource resource;
    struct producers *service;
    bool history, latest;
    pthread_mutex_t lock; /* taken before the registry's */
    struct map tables;    /* by the address of the definition */
};

struct producers *producers_create(struct schema *schema, struct registry *registry,
                                   struct storage_limits limits, const char *folder,
                                   struct error *err)
{
    struct producers *service = malloc(sizeof *service);

    if (!service) {
        error_no_memory(err);
        return NULL;
    }
    *service = (struct producers){
        .schema = schema,
        .registry = registry,
        .storage = {.limits = limits, .folder = folder, .lock = PTHREAD_MUTEX_INITIALIZER},
    };
    resources_init(&service->all);
    gethostname(service->host, sizeof service->host - 1);
    return service;
}

void producers_destroy(struct producers *service)
{
    if (service)
        resources_free(&service->all);
    free(service);
}

static void forget_table(struct producer *producer, struct declared_table *declared)
{
    registry_remove(producer->service->registry, &declared->registration);
    if (declared->store)
        store_end(declared->store);
    condition_free(declared->registration.where);
    free(declared->registration.predicate);
    map_remove(&producer->tables, declared);
}

static void free_producer(struct resource *resource)
{
    struct producer *producer = (struct producer *)resource;

    MAP_EACH (struct declared_table, declared, &producer->tables)
        forget_table(producer, declared);
    map_free(&producer->tables);
    free(producer);
}

static void sweep_producer(struct resource *resource, int64_t now)
{
    struct producer *producer = (struct producer *)resource;
    bool closed = resource->closed || resource_is_abandoned(resource, now), has_rows = false;

    if (closed)
        resource->closed = true;
    pthread_mutex_lock(&producer->lock);
    MAP_EACH (struct declared_table, declared, &producer->tables)
        has_rows |= store_purge(declared->store, now);
    pthread_mutex_unlock(&producer->lock);
    if (closed && !has_rows)
        resources_remove(&producer->service->all, resource);
}

void producers_sweep(struct producers *service, int64_t now)
{
    resources_each(&service->all, sweep_producer, now);
}

int producer_create(struct producers *service, bool history, bool latest, struct error *err)
{
    struct producer *producer = malloc(sizeof *producer);

    if (!producer)
        return error_no_memory(err);
    *producer = (struct producer){.resource.free = free_producer,
                                  .service = service,
                                  .history = history,
                                  .latest = latest,
                                  .lock = PTHREAD_MUTEX_INITIALIZER};
    return resources_add(&service->all, &producer->resource, err);
}

static struct producer *enter(struct producers *service, int id, struct error *err)
{
    struct producer *producer = (struct producer *)resources_use(&service->all, id, err);

    if (producer)
        pthread_mutex_lock(&producer->lock);
    return producer;
}

static void leave(struct producer *producer)
{
    pthread_mutex_unlock(&producer->lock);
    resource_release(&producer->resource);
}

static int set_up_table(struct producer *producer, struct declared_table *declared,
                        const struct table *table, struct declaration declaration,
                        struct error *err)
{
    struct registration *registration = &declared->registration;

    *registration = (struct registration){
        .table = table,
        .producer = producer->resource.id,
        .predicate = strdup(declaration.predicate),
        .history = producer->history,
        .latest = producer->latest,
        .history_retention = declaration.history_retention,
    };
    declared->latest_retention = declaration.latest_retention;
    if (!registration->predicate)
        return error_no_memory(err);
    if (sql_parse_where(token_at(declaration.predicate), table, &registration->where, err) < 0)
        return error_prefix(err, "in the predicate");
    declared->store = store_create(&producer->service->storage, table,
                                   declaration.history_retention, producer->latest, err);
    return declared->store ? registry_add(producer->service->registry, registration, err) : -1;
}

static int declare(struct producer *producer, struct declaration declaration, struct error *err)
{
    const struct table *table = schema_find_full(producer->service->schema, declaration.table, err);

    if (!table)
        return -1;

    struct declared_table *declared =
        map_obtain(&producer->tables, &table, sizeof(const struct table *), sizeof *declared);
    if (!declared)
        return error_no_memory(err);
    if (declared->store) {
        bool same = declared->registration.history_retention == declaration.history_retention &&
                    declared->latest_retention == declaration.latest_retention;

        return same
                   ? 0
                   : error_set(err, "%s is declared already, with other periods", table->full_name);
    }
    if (set_up_table(producer, declared, table, declaration, err) == 0)
        return 0;
    forget_table(producer, declared);
    return -1;
}

int producer_declare(struct producers *service, int id, struct declaration declaration,
                     struct error *err)
{
    struct producer *producer = enter(service, id, err);

    if (!producer)
        return -1;

    int status = declare(producer, declaration, err);
    leave(producer);
    return status;
}

static int stamp_and_store(struct producers *service, struct declared_table *declared,
                           const struct frame *frame, struct error *err)
{
    int64_t now = clock_wall() / MICROSECOND;
    const struct value metadata[METADATA_COUNT] = {
        [METADATA_TIMESTAMP] = value_timestamp(now),
        [METADATA_LRT] = value_timestamp(now + declared->latest_retention / MICROSECOND),
        [METADATA_SERVER] = value_text(service->host),
        [METADATA_CLIENT] = value_text(service->host), /* clients come by the Unix socket */
    };
    struct frame *stamped = admit_stamp(declared->registration.table, frame, metadata, err);
    int status = stamped ? store_append(declared->store, stamped, err) : -1;

    frame_release(stamped);
    return status;
}

static int insert(struct producer *producer, struct frame *frame, struct error *err)
{
    const struct table *table =
        schema_find_full(producer->service->schema, frame->label.table, err);

    if (!table)
        return -1;

    struct declared_table *declared =
        map_find(&producer->tables, &table, sizeof(const struct table *));
    if (!declared)
        return error_set(err, "this producer has not declared %s", table->full_name);

    struct frame_label *expected = &declared->expected;
    if (!frame->rows || (frame->label.origin && frame->label.origin == expected->origin &&
                         frame->label.sequence < expected->sequence))
        return 0;
    if (admit_check(&declared->registration, frame, err) < 0 ||
        stamp_and_store(producer->service, declared, frame, err) < 0)
        return -1;
    expected->origin = frame->label.origin;
    expected->sequence = frame->label.sequence + frame->rows;
    return 0;
}

int producer_insert(struct producers *service, int id, const frame_list *frames, size_t *stored,
                    struct error *err)
{
    struct producer *producer = enter(service, id, err);

    *stored = 0;
    if (!producer)
        return -1;
    while (*stored < frames->count && insert(producer, frames->items[*stored], err) == 0)
        ++*stored;
    leave(producer);
    return *stored == frames->count ? 0 : -1;
}

void producer_close(struct producers *service, int id, bool destroy)
{
    struct error unknown;
    struct resource *resource = resources_use(&service->all, id, &unknown);

    if (!resource)
        return;
    resource->closed = true;
    if (destroy)
        resources_remove(&service->all, resource);
    resource_release(resource);
}

struct store *producer_store(const struct registration *registration)
{
    return ((const struct declared_table *)registration)->store;
}
