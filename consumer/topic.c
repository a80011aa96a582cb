#include "consumer/topic.h"

#include "common/table/timestamp.h"

/* A client that stamps its own rows often gives whole seconds, and those from the query's first
 * second must not be lost. */
static int open_access(struct topic *topic, const struct relation *relation, struct error *err)
{
    const struct mediator *mediator = topic->mediator;

    sieve_free(&topic->sieve);
    topic->sieve = (struct sieve){0};
    access_free(&topic->access);
    if (access_open(&topic->access, relation, &mediator->terms,
                    topic->predicate ? topic->predicate : "",
                    mediator->cut_off - mediator->cut_off % TIMESTAMP_SECOND, err) < 0)
        return -1;
    topic->sieve = access_sieve(&topic->access, topic->seen);
    return 0;
}

static int plan_select(struct topic *topic, struct error *err)
{
    struct mediator *mediator = topic->mediator;

    mediator_release(mediator);
    filter_close(topic->filter);
    if (!(topic->filter = filter_open(topic->select, &mediator->catalog, err)) ||
        (topic->describes && mediator_describe(mediator, filter_query(topic->filter), err) < 0))
        return -1;
    return open_access(topic, relation_of(filter_table(topic->filter)), err);
}

int topic_open_select(struct topic *topic, const char *select, struct error *err)
{
    topic->version = schema_version(topic->mediator->schema);
    return (topic->select = strdup(select)) ? plan_select(topic, err) : error_no_memory(err);
}

int topic_open_whole(struct topic *topic, const struct relation *relation, const char *predicate,
                     struct error *err)
{
    return (topic->predicate = strdup(predicate)) ? open_access(topic, relation, err)
                                                  : error_no_memory(err);
}

void topic_free(struct topic *topic)
{
    filter_close(topic->filter);
    sieve_free(&topic->sieve);
    access_free(&topic->access);
    free(topic->select);
    free(topic->predicate);
}

int topic_follow_schema(struct topic *topic, struct error *err)
{
    const struct relation *old = topic->access.relation;
    uint64_t version = schema_version(topic->mediator->schema);
    bool has_lost_grant = topic->revocations != topic->mediator->revocations;

    if (version == topic->version && !has_lost_grant)
        return 0;
    topic->revocations = topic->mediator->revocations;
    topic->version = version;

    int64_t id = old->definition->id;
    const struct relation *now =
        schema_find_full(topic->mediator->schema, old->table.full_name, err);
    int status = 0;
    if (!now || now->definition->id != id)
        status = error_set(err, "%s has been dropped", old->table.full_name);
    else if ((now != old || has_lost_grant) &&
             (topic->select ? plan_select(topic, err) : open_access(topic, now, err)) < 0)
        status = error_prefix(err, "%s has changed", now->table.full_name);
    relation_release(now);
    return status;
}

int topic_filter(struct topic *topic, struct frame *frame, frame_list *out, struct error *err)
{
    struct frame *visible;
    int status = sieve_frame(&topic->sieve, frame, &visible, err);

    if (status <= 0)
        return status < 0 ? catalog_pass_over(&topic->mediator->catalog, err) : 0;
    if (!topic->filter)
        return frame_list_add(out, visible, err);
    status = filter_frame(topic->filter, visible, out, err);
    frame_release(visible);
    return status;
}
