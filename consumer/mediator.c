#include "consumer/mediator.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/table/timestamp.h"
#include "consumer/snapshot.h"

enum { MAX_WARNINGS_SIZE = 2000 };

/* A statement sees one version of a table, however often it names it. */
static const struct table *find_table(struct catalog *catalog, const char *vdb, const char *name)
{
    struct mediator *mediator = (struct mediator *)catalog;
    const struct relation *relation =
        schema_find(mediator->schema, vdb ? vdb : mediator->terms.vdb, name, &(struct error){0});
    bool is_visible = relation && (!mediator->terms.peer.asks ||
                                   relation->definition->id == mediator->terms.peer.table_id);
    const char *key = is_visible ? relation->table.full_name : NULL;
    const struct relation **held =
        key ? map_obtain(&mediator->relations, key, strlen(key), sizeof *held) : NULL;

    if (held && !*held)
        *held = relation_share(relation);
    relation_release(relation);
    return held ? &(*held)->table : NULL;
}

/* A table that is named twice is opened without a condition, so one snapshot serves both. */
static struct source *open_table(struct catalog *catalog, const struct table *table,
                                 const struct condition *where, struct error *err)
{
    struct mediator *mediator = (struct mediator *)catalog;
    struct snapshot *snapshot =
        map_obtain(&mediator->snapshots, &table, sizeof(const struct table *), sizeof *snapshot);

    if (!snapshot) {
        error_no_memory(err);
        return NULL;
    }
    if (snapshot->mediator)
        return &snapshot->rows.source;
    return snapshot_take(snapshot, mediator, relation_of(table), where, err) < 0
               ? NULL
               : &snapshot->rows.source;
}

static void take_warning(struct catalog *catalog, const char *warning)
{
    mediator_warn((struct mediator *)catalog, warning);
}

static int compare_endpoints(const void *a, const void *b)
{
    const struct endpoint *one = a, *other = b;

    return one->id != other->id ? (one->id < other->id ? -1 : 1)
                                : (int)one->kind - (int)other->kind;
}

static int copy_endpoints(struct query_terms *terms, struct error *err)
{
    struct endpoint *copy = calloc(terms->endpoint_count + 1, sizeof *copy);
    size_t count = 0;

    if (copy && terms->endpoint_count)
        qsort(memcpy(copy, terms->endpoints, terms->endpoint_count * sizeof *copy),
              terms->endpoint_count, sizeof *copy, compare_endpoints);
    for (size_t i = 0; copy && i < terms->endpoint_count; i++)
        if (!count || compare_endpoints(&copy[count - 1], &copy[i]))
            copy[count++] = copy[i];
    terms->endpoints = copy;
    terms->endpoint_count = count;
    return copy ? 0 : error_no_memory(err);
}

int mediator_init(struct mediator *mediator, struct schema *schema, struct registry *registry,
                  struct federation *federation, struct query_terms terms, struct error *err)
{
    bool looks_back = terms.interval >= 0 && terms.type != QUERY_STATIC;

    *mediator = (struct mediator){
        .catalog = {.find = find_table, .open = open_table, .warn = take_warning},
        .schema = schema,
        .registry = registry,
        .federation = federation,
        .terms = terms,
        .cut_off = looks_back || terms.type == QUERY_CONTINUOUS
                       ? timestamp_now() - MAX(terms.interval, 0) / MICROSECOND
                       : INT64_MIN,
        .stop_time = INT64_MAX,
    };
    if (terms.peer.asks)
        mediator->cut_off = terms.peer.cut_off;
    caller_share(terms.caller);
    mediator->terms.reader = caller_share(terms.caller);
    return copy_endpoints(&mediator->terms, err);
}

void mediator_release(struct mediator *mediator)
{
    MAP_EACH (struct snapshot, snapshot, &mediator->snapshots)
        snapshot_free(snapshot);
    MAP_EACH (const struct relation *, held, &mediator->relations)
        relation_release(*held);
    map_free(&mediator->snapshots);
    map_free(&mediator->relations);
}

void mediator_free(struct mediator *mediator)
{
    mediator_release(mediator);
    caller_release(mediator->terms.caller);
    caller_release(mediator->terms.reader);
    free((void *)mediator->terms.endpoints);
    frame_release(mediator->heading);
    free(mediator->types.items);
    buffer_free(&mediator->warnings);
}

static bool is_named(const struct query_terms *terms, const struct producer_info *producer)
{
    struct endpoint wanted = {producer->id, producer->kind};

    return bsearch(&wanted, terms->endpoints, terms->endpoint_count, sizeof wanted,
                   compare_endpoints);
}

int mediator_follow_grants(struct mediator *mediator, const struct caller *now, struct error *err)
{
    struct caller *reader = caller_less_revoked(mediator->terms.reader, now, err);

    if (!reader)
        return -1;
    mediator->revocations += reader != mediator->terms.reader;
    caller_release(mediator->terms.reader);
    mediator->terms.reader = reader;
    return 0;
}

bool mediator_chooses(const struct mediator *mediator, const struct registration *registration)
{
    const struct producer_info *producer = registration->producer;
    const struct query_terms *terms = &mediator->terms;

    if (terms->endpoint_count && !is_named(terms, producer))
        return false;
    switch (terms->type) {
    case QUERY_CONTINUOUS:
        return producer->kind == PRODUCER_PRIMARY ||
               (producer->kind == PRODUCER_SECONDARY && terms->endpoint_count);
    case QUERY_STATIC:
        return producer->kind == PRODUCER_ON_DEMAND;
    default:
        return (terms->type == QUERY_HISTORY ? producer->history : producer->latest) &&
               (!mediator->gives_part || producer->kind == PRODUCER_PRIMARY);
    }
}

struct survey {
    const struct mediator *mediator;
    size_t chosen;
    int64_t oldest_forgetful; /* when the first producer with too short a history was declared */
    int64_t oldest_archiver;  /* and the first secondary that keeps all rows for long enough */
};

static void survey_producer(void *context, const struct registration *registration)
{
    struct survey *survey = context;

    if (!mediator_chooses(survey->mediator, registration))
        return;
    survey->chosen++;
    if (registration->history_retention < survey->mediator->terms.interval)
        survey->oldest_forgetful = MIN(survey->oldest_forgetful, registration->since);
    else if (registration->producer->kind == PRODUCER_SECONDARY && !registration->where)
        survey->oldest_archiver = MIN(survey->oldest_archiver, registration->since);
}

/* Whether producers at other servers take part. */
static bool is_shared(const struct mediator *mediator, const struct relation *relation)
{
    bool is = mediator->terms.peer.asks;
    peer_list peers = {0};

    if (!is)
        federation_peers(mediator->federation, relation, &peers, &(struct error){0});
    for (size_t i = 0; i < peers.count; i++)
        is |= peers.items[i].may_offer;
    free(peers.items);
    return is;
}

void mediator_survey(struct mediator *mediator, const struct relation *relation,
                     const struct condition *where)
{
    const struct query_terms *terms = &mediator->terms;
    struct survey survey = {mediator, 0, INT64_MAX, INT64_MAX};
    bool reads_history = terms->type == QUERY_HISTORY || terms->type == QUERY_CONTINUOUS;

    registry_find(
        mediator->registry,
        &(struct interest){
            relation, terms->endpoint_count ? NULL : where, survey_producer, &survey, {0}});
    if (terms->endpoint_count > survey.chosen && mediator->relations.count == 1 &&
        !is_shared(mediator, relation))
        mediator_warn(mediator, "A producer that the query names is unknown, or cannot answer it");
    if (terms->endpoint_count)
        return;
    if (!survey.chosen && (terms->type == QUERY_HISTORY || terms->type == QUERY_LATEST) &&
        !is_shared(mediator, relation))
        mediator_warn(mediator, WARNING_NO_PRODUCERS);
    if (reads_history &&
        survey.oldest_archiver > MAX(survey.oldest_forgetful, clock_monotonic() - terms->interval))
        mediator_warn(mediator, "One or more producers has an insufficient retention period for "
                                "the query interval - results may be incomplete");
}

int mediator_describe(struct mediator *mediator, struct query *query, struct error *err)
{
    struct frame *heading = query_heading(query, err);

    if (!heading)
        return -1;
    if (!ARRAY_RESERVE(mediator->types, heading->column_count)) {
        frame_release(heading);
        return error_no_memory(err);
    }
    frame_release(mediator->heading);
    mediator->heading = heading;
    for (size_t i = 0; i < heading->column_count; i++)
        mediator->types.items[i] =
            query_origin(query, i) ? sql_type_name(query_origin(query, i)->sql_type) : NULL;
    return 0;
}

void mediator_warn(struct mediator *mediator, const char *warning)
{
    struct buffer *all = &mediator->warnings;

    if (all->size < MAX_WARNINGS_SIZE && !strstr(buffer_text(all), warning))
        buffer_printf(all, "%s%s", all->size ? "; " : "", warning);
}
