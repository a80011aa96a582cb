#include "cli/producers.h"

#include <strings.h>

static int declare(struct producer_plan *plan, const char *table, const char *predicate,
                   struct error *err)
{
    if (!plan->secondary)
        return publisher_declare(plan->publisher, table, predicate, plan->history_seconds,
                                 plan->latest_seconds, err)
                   ? 0
                   : -1;

    struct request declaration = producer_declaration(table, predicate);
    request_add_number(&declaration, "hrpSec", plan->history_seconds);
    return remote_declare(&plan->publisher->remote, declaration, err);
}

static struct producer_terms terms_of(const struct producer_plan *plan)
{
    bool in_memory = !strcasecmp(plan->storage, "memory");

    return (struct producer_terms){
        plan->secondary, !in_memory, true, true,
        .store_name = in_memory || !strcasecmp(plan->storage, "database") ? NULL : plan->storage};
}

int plan_open(struct producer_plan *plan, struct error *err)
{
    if (plan->publisher)
        return 0;
    if (!(plan->publisher = calloc(1, sizeof *plan->publisher)))
        return error_no_memory(err);
    plan->publisher->remote.works_alone = plan->secondary;

    int status = publisher_open(plan->publisher, NULL, terms_of(plan), err);
    for (size_t i = 0; status == 0 && i < plan->tables.count; i++)
        status = declare(plan, plan->tables.items[i], plan->predicates.items[i], err);
    if (status < 0)
        plan_close(plan, &(struct error){0});
    return status;
}

int plan_close(struct producer_plan *plan, struct error *err)
{
    if (!plan->publisher)
        return 0;

    int status = remote_end(&plan->publisher->remote, "close", err);
    publisher_free(plan->publisher);
    free(plan->publisher);
    plan->publisher = NULL;
    return status;
}

struct outlet *plan_outlet(struct producer_plan *plan, const char *table, struct error *err)
{
    if (plan_open(plan, err) < 0 ||
        (!publisher_outlet(plan->publisher, table) && declare(plan, table, "", err) < 0))
        return NULL;
    return publisher_outlet(plan->publisher, table);
}
