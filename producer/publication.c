#include "producer/publication.h"

#include "common/base/number.h"
#include "common/base/random.h"
#include "common/sql/where.h"
#include "common/table/timestamp.h"
#include "schema/rules.h"

#include <openssl/sha.h>

static int parse_predicate(const char *predicate, const struct relation *relation,
                           struct condition **where, struct error *err)
{
    if (sql_parse_where(token_at(predicate), &relation->table, where, err) == 0)
        return 0;
    sql_locate(predicate, err);
    return error_prefix(err, "the predicate for %s", relation->table.full_name);
}

static void forget_definition(struct publication *self)
{
    condition_free(self->predicate);
    condition_free(self->allowed);
    relation_release(self->relation);
    self->predicate = self->allowed = NULL;
    self->relation = NULL;
}

static int follow_definition(struct publication *self, const struct relation *relation,
                             struct error *err)
{
    if (relation == self->relation)
        return 0;
    forget_definition(self);
    if (parse_predicate(self->registration.predicate, relation, &self->predicate, err) < 0 ||
        rules_condition(relation->rules, &relation->table, self->publishing->info.owner, 'W',
                        &self->allowed, err) < 0)
        return -1;
    self->relation = relation_share(relation);
    return 0;
}

static int open_store(struct publication *self, const struct relation *relation, struct error *err)
{
    const struct publishing *publishing = self->publishing;
    struct store_settings settings = {publishing->storage, publishing->info.owner,
                                      self->registration.history_retention, publishing->info.latest,
                                      .holds_copies = publishing->info.kind == PRODUCER_SECONDARY};

    if (publishing->named_store.database &&
        archive_open(publishing->named_store, relation->definition->id, &settings.archive, err) < 0)
        return -1;
    if (!(self->registration.store = store_create(settings, relation, err)))
        return -1;
    self->expected = store_next_label(self->registration.store);
    return 0;
}

static int declare_at_host(struct publication *self, struct error *err)
{
    struct publishing *host = self->publishing->host;

    if (self->registration.history_retention != FOR_EVER_NS)
        return error_set(err, "a shared store keeps all rows; for a history retention period, "
                              "choose another store");
    pthread_mutex_lock(&host->lock);
    int status = publication_declare(
        host, (struct declaration){self->full_name, "", FOR_EVER_NS, FOR_EVER_NS}, err);
    pthread_mutex_unlock(&host->lock);
    return status;
}

static int enter_registry(struct publication *self, const struct relation *relation,
                          struct error *err)
{
    struct registration *registration = &self->registration;
    const struct producer_services *services = &self->publishing->services;
    enum producer_kind kind = registration->producer->kind;

    if (kind != PRODUCER_ON_DEMAND && open_store(self, relation, err) < 0)
        return -1;
    if (kind == PRODUCER_SECONDARY &&
        !(self->relay = services->relays.start(services->relays.context, registration, err)))
        return -1;
    return registry_add(services->registry, registration, err);
}

/* Leaves only what was declared. */
static void withdraw(struct publication *self)
{
    struct registration *registration = &self->registration;
    const struct producer_services *services = &self->publishing->services;

    if (self->relay)
        services->relays.stop(self->relay);
    registry_remove(services->registry, registration);
    if (registration->store)
        store_end(registration->store);
    condition_free(registration->where);
    relation_release(registration->relation);
    forget_definition(self);
    self->relay = NULL;
    *registration = (struct registration){.producer = registration->producer,
                                          .predicate = registration->predicate,
                                          .history_retention = registration->history_retention};
}

static int offer(struct publication *self, const struct relation *relation, struct error *err)
{
    struct registration *registration = &self->registration;

    self->own = (struct frame_label){.origin = random_number() | 1};
    self->expected = (struct frame_label){0};
    self->given_origin = 0;
    registration->relation = relation_share(relation);
    registration->since = clock_monotonic();
    if (relation != relation->base)
        error_set(err, "%s is a view, and only a table can be published",
                  relation->table.full_name);
    else if (parse_predicate(registration->predicate, relation, &registration->where, err) == 0 &&
             (self->publishing->host ? declare_at_host(self, err)
                                     : enter_registry(self, relation, err)) == 0)
        return 0;
    withdraw(self);
    return -1;
}

static bool is_offered_for(const struct publication *self, const struct relation *relation)
{
    return self->registration.relation &&
           self->registration.relation->definition->id == relation->definition->id;
}

/* A table that was dropped and made again starts empty, under the same declaration. */
static int bring_up_to_date(struct publication *self, const struct relation *relation,
                            struct error *err)
{
    if (!is_offered_for(self, relation)) {
        withdraw(self);
        if (offer(self, relation, err) < 0)
            return -1;
    }
    return follow_definition(self, relation, err);
}

struct name_key {
    char text[TABLE_FULL_NAME_SIZE];
    size_t size;
};

/* A table may come back in another letter case. */
static struct name_key key_of(const char *full_name)
{
    struct name_key key = {.size = strlen(full_name)};

    for (size_t i = 0; i < key.size; i++)
        key.text[i] =
            (char)(full_name[i] >= 'A' && full_name[i] <= 'Z' ? full_name[i] | 0x20 : full_name[i]);
    return key;
}

/* A long predicate counts as several. */
static size_t weight_of(const char *predicate)
{
    return 1 + strlen(predicate) / 100;
}

void publication_end(struct publication *self)
{
    ration_add(self->publishing->info.owner->ration, GOOD_DECLARATIONS, -(ptrdiff_t)self->weight);
    withdraw(self);
    free(self->registration.predicate);
    free(self->full_name);
    map_remove(&self->publishing->publications, self);
}

static int declare_again(struct publication *self, const struct relation *relation,
                         struct declaration declaration, struct error *err)
{
    if (self->registration.history_retention != declaration.history_retention ||
        self->latest_retention != declaration.latest_retention)
        return error_set(err, "%s is declared already, with other retention periods",
                         relation->table.full_name);
    return bring_up_to_date(self, relation, err);
}

static int declare(struct publishing *publishing, const struct relation *relation,
                   struct declaration declaration, struct error *err)
{
    struct name_key key = key_of(relation->table.full_name);
    struct publication *self =
        map_obtain(&publishing->publications, key.text, key.size, sizeof *self);

    if (!self)
        return error_no_memory(err);
    if (is_offered_for(self, relation))
        return declare_again(self, relation, declaration, err);
    if (self->publishing) {
        publication_end(self);
        return declare(publishing, relation, declaration, err);
    }

    bool blank = token_at(declaration.predicate).kind == TOKEN_END;
    *self = (struct publication){
        .registration = {.producer = &publishing->info,
                         .predicate = strdup(blank ? "" : declaration.predicate),
                         .history_retention = declaration.history_retention},
        .publishing = publishing,
        .full_name = strdup(relation->table.full_name),
        .latest_retention = declaration.latest_retention,
        .weight = weight_of(declaration.predicate),
    };
    if (ration_take(publishing->info.owner->ration, GOOD_DECLARATIONS, self->weight, err) < 0)
        self->weight = 0;
    else if (!self->registration.predicate || !self->full_name)
        error_no_memory(err);
    else if (bring_up_to_date(self, relation, err) == 0)
        return 0;
    publication_end(self);
    return -1;
}

int publication_declare(struct publishing *publishing, struct declaration declaration,
                        struct error *err)
{
    const struct relation *relation =
        schema_find_full(publishing->services.schema, declaration.table, err);
    int status = relation ? declare(publishing, relation, declaration, err) : -1;

    relation_release(relation);
    return status;
}

/* Takes over `relation`, and passes on the failure of a NULL one. */
static struct publication *find(struct publishing *publishing, const struct relation *relation,
                                struct error *err)
{
    if (!relation)
        return NULL;

    struct name_key key = key_of(relation->table.full_name);
    struct publication *self = map_find(&publishing->publications, key.text, key.size);
    if (!self)
        error_set(err, "this producer has not declared %s", relation->table.full_name);
    else if (bring_up_to_date(self, relation, err) < 0)
        self = NULL;
    relation_release(relation);
    return self;
}

struct publication *publication_find(struct publishing *publishing, const char *vdb,
                                     const char *name, struct error *err)
{
    return find(publishing, schema_find(publishing->services.schema, vdb, name, err), err);
}

struct publication *publication_find_full(struct publishing *publishing, const char *full_name,
                                          struct error *err)
{
    return find(publishing, schema_find_full(publishing->services.schema, full_name, err), err);
}

/* A secondary or on-demand producer gets no calls that would make it notice a new table. The rows
 * of a VDB that is merely hidden stay. */
static void look_at_schema(struct publication *self)
{
    struct schema *schema = self->publishing->services.schema;
    struct error err;

    self->version = schema_version(schema);

    const struct relation *relation = schema_find_full(schema, self->full_name, &err);
    if (relation)
        bring_up_to_date(self, relation, &err);
    else if (schema_serves_vdb_of(schema, self->full_name))
        withdraw(self);
    relation_release(relation);
}

bool publication_purge(struct publication *self, int64_t now)
{
    if (self->version != schema_version(self->publishing->services.schema))
        look_at_schema(self);
    return self->registration.store && store_purge(self->registration.store, now);
}

struct stamp publication_stamp(const struct publication *self, const struct caller *caller,
                               int64_t latest_retention)
{
    return (struct stamp){timestamp_now(),
                          (latest_retention ? latest_retention : self->latest_retention) /
                              MICROSECOND,
                          self->publishing->services.host, caller->host};
}

static int64_t count_passing(const struct condition *condition, struct batch *batch,
                             struct error *err)
{
    uint8_t chosen[FRAME_MAX_ROWS];
    int verdict = condition_apply(condition, batch, chosen, err);

    if (verdict == VERDICT_SOME_ROWS)
        return (uint8_t *)memchr(chosen, 0, batch->rows) - chosen;
    return verdict == VERDICT_ALL_ROWS ? (int64_t)batch->rows : verdict == VERDICT_NO_ROW ? 0 : -1;
}

int64_t publication_count_admitted(const struct publication *self, struct frame *frame,
                                   struct error *err)
{
    const struct table *table = &self->relation->table;
    struct batch batch = {0};

    if (!self->predicate && !self->allowed)
        return (int64_t)frame->rows;

    int64_t meeting = batch_load(&batch, frame, table, err) < 0
                          ? -1
                          : count_passing(self->predicate, &batch, err);
    int64_t allowed = meeting < 0 ? -1 : count_passing(self->allowed, &batch, err);
    batch_free(&batch);
    if (allowed >= 0 && allowed < meeting)
        error_set(err, "no rule of %s lets %s publish this row", table->full_name,
                  self->publishing->info.owner->subject);
    else if (allowed >= 0 && (size_t)meeting < frame->rows)
        error_set(err, "a row does not meet the producer's predicate for %s: %s", table->full_name,
                  self->registration.predicate);
    return MIN(meeting, allowed);
}

static int append(struct publication *self, struct frame *frame, struct error *err)
{
    struct publishing *host = self->publishing->host;

    if (!host)
        return store_append(self->registration.store, self->relation, &frame, 1, err);
    pthread_mutex_lock(&host->lock);

    struct publication *hosts = publication_find_full(host, self->full_name, err);
    int status = !hosts ? -1
                 : is_offered_for(hosts, self->relation)
                     ? store_append(hosts->registration.store, self->relation, &frame, 1, err)
                     : error_set(err, "%s was dropped", self->full_name);
    pthread_mutex_unlock(&host->lock);
    return status;
}

/* After a failure nobody knows whether PostgreSQL has the frame, so its identity is not used again.
 */
int publication_store(struct publication *self, struct frame *frame, struct error *err)
{
    int status = append(self, frame, err);

    if (status < 0 && self->publishing->named_store.database)
        self->own = (struct frame_label){.origin = random_number() | 1};
    return status;
}

/* Rows with one identity count as one row, so nobody may choose an origin that another has. */
static uint64_t origin_for_owner(uint64_t given, const struct caller *owner)
{
    struct {
        unsigned char subject[SHA256_DIGEST_LENGTH];
        uint64_t given;
    } both = {.given = given};
    uint64_t digest[SHA256_DIGEST_LENGTH / sizeof(uint64_t)];

    SHA256((const unsigned char *)owner->subject, strlen(owner->subject), both.subject);
    SHA256((const unsigned char *)&both, sizeof both, (unsigned char *)digest);
    return digest[0] | 1;
}

/* Gives the label that the frame is stored under, which the caller advances. */
static struct frame_label *label_for(struct publication *self, const struct frame *frame)
{
    if (!frame->label.origin)
        return &self->own;
    if (frame->label.origin != self->given_origin) {
        uint64_t origin = origin_for_owner(frame->label.origin, self->publishing->info.owner);

        self->given_origin = frame->label.origin;
        if (origin != self->expected.origin)
            self->expected = (struct frame_label){.origin = origin};
    }
    return &self->expected;
}

int publication_insert(struct publication *self, struct frame *frame, struct stamp stamp,
                       struct error *err)
{
    const struct table *table = &self->relation->table;
    struct frame_label *next = label_for(self, frame);
    struct frame_label label = {table->full_name, next->origin,
                                frame->label.origin ? frame->label.sequence : next->sequence};

    if (!frame->rows || label.sequence < next->sequence)
        return 0;

    struct frame *stamped = admit_stamp(table, self->predicate, frame, label, stamp, err);
    bool failed = !stamped || admit_check(table, stamped, err) < 0 ||
                  publication_count_admitted(self, stamped, err) < (int64_t)frame->rows ||
                  publication_store(self, stamped, err) < 0;
    frame_release(stamped);
    if (!failed)
        next->sequence = label.sequence + frame->rows;
    return -failed;
}
