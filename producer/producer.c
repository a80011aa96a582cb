#include "producer/producer.h"

#include "common/sql/token.h"
#include "producer/statements.h"

struct producers {
    struct producer_services services;
    struct storage storage;
    struct resources all;
    pthread_mutex_t names_lock; /* recursive; taken before a producer's */
    struct map names;           /* the producer that has each named store, by the store's id */
};

struct producer {
    struct resource resource;
    struct producers *service;
    struct publishing publishing;
    bool ended;
};

struct producers *producers_create(struct producer_services services, struct storage_limits limits,
                                   const char *folder, int64_t termination_interval,
                                   struct error *err)
{
    struct producers *service = malloc(sizeof *service);

    if (!service) {
        error_no_memory(err);
        return NULL;
    }
    *service = (struct producers){
        .services = services,
        .storage = {.limits = limits,
                    .folder = folder,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .ended_lock = PTHREAD_MUTEX_INITIALIZER},
        .names_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
    };
    list_init(&service->storage.ended);
    resources_init(&service->all, GOOD_PRODUCERS, termination_interval);
    return service;
}

struct resources *producers_resources(struct producers *service)
{
    return &service->all;
}

const struct storage *producers_storage(const struct producers *service)
{
    return &service->storage;
}

static struct producer **holder_of(struct producers *service, int64_t store_id)
{
    return map_find(&service->names, &store_id, sizeof store_id);
}

/* Its tables and its named store are free at once, although calls may still be using the producer.
 */
static void end(struct producer *producer)
{
    struct producers *service = producer->service;

    pthread_mutex_lock(&service->names_lock);
    pthread_mutex_lock(&producer->publishing.lock);
    producer->resource.closed = true;
    MAP_EACH (struct publication, publication, &producer->publishing.publications)
        publication_end(publication);
    if (!producer->ended && producer->publishing.named_store.database)
        map_remove(&service->names, holder_of(service, producer->publishing.named_store.id));
    producer->ended = true;
    pthread_mutex_unlock(&producer->publishing.lock);
    pthread_mutex_unlock(&service->names_lock);
    resources_remove(&service->all, &producer->resource);
}

static void end_each(struct resource *resource, void *)
{
    end((struct producer *)resource);
}

void producers_destroy(struct producers *service)
{
    if (!service)
        return;
    resources_each(&service->all, end_each, NULL);
    resources_free(&service->all);
    map_free(&service->names);
    free(service);
}

static void free_producer(struct resource *resource)
{
    map_free(&((struct producer *)resource)->publishing.publications);
    free(resource);
}

static void sweep_producer(struct resource *resource, void *context)
{
    struct producer *producer = (struct producer *)resource;
    int64_t now = *(int64_t *)context;
    bool closed =
        resource->closed || (!producer->publishing.info.shares_store &&
                             resource_is_abandoned(&producer->service->all, resource, now));
    bool has_rows = false;

    if (closed)
        resource->closed = true;
    pthread_mutex_lock(&producer->publishing.lock);
    MAP_EACH (struct publication, publication, &producer->publishing.publications)
        has_rows |= publication_purge(publication, now);
    pthread_mutex_unlock(&producer->publishing.lock);
    if (closed && (!has_rows || resource->kind != PRODUCER_PRIMARY))
        end(producer);
}

void producers_sweep(struct producers *service, int64_t now)
{
    resources_each(&service->all, sweep_producer, &now);
    stores_purge_ended(&service->storage);
}

static int check_store_name(const char *name, struct error *err)
{
    struct token token = token_at(name);

    if (token.kind == TOKEN_WORD && token.size == strlen(name) && token.size <= TABLE_MAX_NAME)
        return 0;
    return error_set(err, "\"%.140s\" cannot be the name of a store: it must be one word", name);
}

/* Needs names_lock. A closed producer gives way. */
static int vacate(struct producers *service, int64_t store_id, const char *name, struct error *err)
{
    struct producer **holder = holder_of(service, store_id);

    if (holder && !(*holder)->resource.closed)
        return error_set(err, "the store %s is in use by producer %d", name,
                         (*holder)->resource.id);
    if (holder)
        end(*holder);
    return 0;
}

/* Needs names_lock. */
static int take_store(struct producer *producer, const char *name, struct error *err)
{
    struct producers *service = producer->service;
    const struct producer_info *info = &producer->publishing.info;
    struct archive store = {.journal = service->services.journal};
    struct database *database = service->services.database;

    if (check_store_name(name, err) < 0 ||
        named_store_open(database, service->services.url, info->owner->subject, name, info->latest,
                         &store, err) < 0 ||
        (!info->owner->ration->has_counted_named_stores &&
         named_stores_count(database, info->owner, err) < 0))
        return -1;

    struct producer **holder = holder_of(service, store.id);
    if (holder && (*holder)->publishing.info.shares_store && info->kind == PRODUCER_PRIMARY) {
        producer->publishing.host = &(*holder)->publishing;
        return 0;
    }
    if (vacate(service, store.id, name, err) < 0)
        return -1;
    if (!(holder = map_obtain(&service->names, &store.id, sizeof store.id, sizeof *holder)))
        return error_no_memory(err);
    *holder = producer;
    producer->publishing.named_store = store;
    return 0;
}

int producer_create(struct producers *service, struct producer_info info, const char *store_name,
                    struct error *err)
{
    struct producer *producer = malloc(sizeof *producer);

    if (!producer)
        return error_no_memory(err);
    *producer = (struct producer){.resource = {.kind = (int)info.kind, .free = free_producer},
                                  .service = service,
                                  .publishing = {info, service->services, &service->storage,
                                                 .lock = PTHREAD_MUTEX_INITIALIZER}};
    pthread_mutex_lock(&service->names_lock); /* which also keeps it from being ended meanwhile */
    int id = resources_add(&service->all, &producer->resource, info.owner, err);

    if (id >= 0)
        producer->publishing.info.id = id;
    if (id >= 0 && store_name && take_store(producer, store_name, err) < 0) {
        end(producer);
        id = -1;
    }
    pthread_mutex_unlock(&service->names_lock);
    return id;
}

int producers_drop_store(struct producers *service, const struct caller *caller, const char *name,
                         struct error *err)
{
    struct database *database = service->services.database;

    pthread_mutex_lock(&service->names_lock);
    int64_t id = check_store_name(name, err) < 0
                     ? -1
                     : named_store_find(database, caller->subject, name, err);
    bool failed =
        id < 0 || vacate(service, id, name, err) < 0 || named_store_drop(database, id, err) < 0;
    pthread_mutex_unlock(&service->names_lock);
    return -failed;
}

static int leave(struct producer *producer, int status)
{
    pthread_mutex_unlock(&producer->publishing.lock);
    resource_release(&producer->resource);
    return status;
}

static struct producer *enter(struct producers *service, struct claim claim, struct error *err)
{
    struct producer *producer = (struct producer *)resources_use(&service->all, claim, err);

    if (!producer)
        return NULL;
    pthread_mutex_lock(&producer->publishing.lock);
    if (!producer->ended)
        return producer;
    leave(producer, error_raise(err, ERROR_UNKNOWN_RESOURCE, "unknown resource %d", claim.id));
    return NULL;
}

int producer_declare(struct producers *service, struct claim claim, struct declaration declaration,
                     struct error *err)
{
    struct producer *producer = enter(service, claim, err);

    return producer ? leave(producer, publication_declare(&producer->publishing, declaration, err))
                    : -1;
}

int producer_recall(struct producers *service, struct claim claim, struct declaration *declaration,
                    struct error *err)
{
    struct producer *producer = enter(service, claim, err);

    if (!producer)
        return -1;

    const struct publication *publication =
        publication_find_full(&producer->publishing, declaration->table, err);
    if (publication) {
        declaration->history_retention = publication->registration.history_retention;
        declaration->latest_retention = publication->latest_retention;
    }
    return leave(producer, publication ? 0 : -1);
}

int producer_insert_frames(struct producers *service, struct claim claim, const frame_list *frames,
                           size_t *stored, struct error *err)
{
    struct producer *producer = enter(service, claim, err);

    if (!producer)
        return -1;
    for (*stored = 0; *stored < frames->count; ++*stored) {
        struct frame *frame = frames->items[*stored];
        struct publication *publication =
            publication_find_full(&producer->publishing, frame->label.table, err);

        if (!publication ||
            publication_insert(publication, frame, publication_stamp(publication, claim.caller, 0),
                               err) < 0)
            return leave(producer, -1);
    }
    return leave(producer, 0);
}

int producer_insert(struct producers *service, struct claim claim, struct statements statements,
                    size_t *stored, struct error *err)
{
    struct producer *producer = enter(service, claim, err);

    return producer ? leave(producer, statements_insert(&producer->publishing, claim.caller,
                                                        statements, stored, err))
                    : -1;
}

int producer_close(struct producers *service, struct claim claim, bool destroy, struct error *err)
{
    struct resource *resource = resources_use(&service->all, claim, err);

    if (!resource)
        return -1;

    struct producer *producer = (struct producer *)resource;
    int status = producer->publishing.info.shares_store
                     ? error_set(err, "the producer of a shared store lasts as long as the server")
                     : 0;
    if (status == 0)
        resource->closed = true;
    if (status == 0 && (destroy || resource->kind != PRODUCER_PRIMARY || producer->publishing.host))
        end(producer);
    resource_release(resource);
    return status;
}
