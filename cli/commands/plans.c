/* The settings of the two producers. */
#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/duration.h"
#include "cli/output.h"
#include "cli/producers.h"
#include "common/sql/where.h"
#include "librgma/definition.h"

#include <strings.h>

/* A predicate that the server would refuse must not get into the plan, where it would stop every
 * insert. */
static int check_predicate(struct invocation *call, const struct table_name *table,
                           const char *predicate)
{
    struct condition *where = NULL;
    struct table definition = {0};
    bool failed = definition_fetch(NULL, table->full, &definition, NULL, &call->err) < 0 ||
                  sql_parse_where(token_at(predicate), &definition, &where, &call->err) < 0;

    call->err.place = NULL;
    condition_free(where);
    table_free(&definition);
    return -failed;
}

static int set_table(struct invocation *call, struct producer_plan *plan)
{
    struct buffer predicate = {0};
    struct table_name table;

    if (invocation_table(call, &table) < 0)
        return -1;

    bool forget = token_is(call->rest, "NONE") && token_after(call->rest).kind == TOKEN_END;
    if (token_accept(&call->rest, "WHERE") || call->rest.kind != TOKEN_END)
        buffer_printf(&predicate, "WHERE %s", call->rest.text);

    int status = forget ? 0 : check_predicate(call, &table, buffer_text(&predicate));
    for (size_t i = plan->tables.count; status == 0 && i--;) {
        if (table_names_equal(plan->tables.items[i], table.full)) {
            text_list_remove(&plan->tables, i);
            text_list_remove(&plan->predicates, i);
        }
    }
    if (status == 0 && !forget &&
        (status = text_list_add(&plan->predicates, buffer_text(&predicate), &call->err)) == 0 &&
        (status = text_list_add(&plan->tables, table.full, &call->err)) < 0)
        text_list_remove(&plan->predicates, plan->tables.count);
    buffer_free(&predicate);
    return status;
}

/* The store KEPT_STORE keeps rows for ever, so a history period takes the producer out of it. */
static int set_retention(struct invocation *call, struct producer_plan *plan, int *period)
{
    int seconds = 0;

    if (duration_read(&call->rest, &seconds, &call->err) < 0 || invocation_end(call) < 0)
        return -1;
    *period = seconds;
    if (call->session->own_server && period == &plan->history_seconds && seconds != FOR_EVER &&
        !strcasecmp(plan->storage, KEPT_STORE)) {
        memcpy(plan->storage, "memory", sizeof "memory");
        plan->latest_seconds = plan->latest_seconds == FOR_EVER ? seconds : plan->latest_seconds;
    }
    return 0;
}

static int set(struct invocation *call, struct producer_plan *plan)
{
    char name[TABLE_MAX_NAME + 1];

    if (token_accept(&call->rest, "TABLE"))
        return set_table(call, plan);
    if (token_accept(&call->rest, "HRP"))
        return set_retention(call, plan, &plan->history_seconds);
    if (!plan->secondary && token_accept(&call->rest, "LRP"))
        return set_retention(call, plan, &plan->latest_seconds);
    if (!token_accept(&call->rest, "STORAGE"))
        return token_unexpected(
            call->rest, plan->secondary ? "table, hrp or storage" : "table, hrp, lrp or storage",
            &call->err);
    if (token_expect_name(&call->rest, name, &call->err) < 0 || invocation_end(call) < 0)
        return -1;
    memcpy(plan->storage, name, sizeof name);
    return 0;
}

int run_set_pp(struct invocation *call)
{
    struct producer_plan *plan = &call->session->primary;

    return set(call, plan) < 0 ? -1 : plan_close(plan, &call->err);
}

int run_set_sp(struct invocation *call)
{
    struct producer_plan *plan = &call->session->secondary;

    if (set(call, plan) < 0 || plan_close(plan, &call->err) < 0)
        return -1;
    return plan->tables.count ? plan_open(plan, &call->err) : 0;
}

static int show_tables(struct invocation *call, const struct producer_plan *plan)
{
    const char **cells = calloc(plan->tables.count + 1, 2 * sizeof *cells);

    if (!cells)
        return error_no_memory(&call->err);
    for (size_t i = 0; i < plan->tables.count; i++) {
        cells[2 * i] = plan->tables.items[i];
        cells[2 * i + 1] = plan->predicates.items[i];
    }

    int status = output_cells(call->session, WITH("Table name", "Predicate"), cells,
                              plan->tables.count, &call->err);
    free((void *)cells);
    return status;
}

static int show(struct invocation *call, const struct producer_plan *plan)
{
    char history[DURATION_SIZE], latest[DURATION_SIZE], storage[TABLE_MAX_NAME + 60];
    bool in_memory = !strcasecmp(plan->storage, "memory");

    if (in_memory || !strcasecmp(plan->storage, "database"))
        snprintf(storage, sizeof storage, "Temporary %s storage",
                 in_memory ? "memory" : "database");
    else
        snprintf(storage, sizeof storage, "Permanent database storage with logical name %s",
                 plan->storage);

    const char *cells[] = {"HRP",     duration_spell(plan->history_seconds, history),
                           "LRP",     duration_spell(plan->latest_seconds, latest),
                           "Storage", storage};
    if (plan->secondary)
        memcpy(cells + 2, cells + 4, 2 * sizeof *cells);
    if (invocation_end(call) < 0 || output_pairs(cells, plan->secondary ? 2 : 3, &call->err) < 0)
        return -1;
    return plan->tables.count ? show_tables(call, plan) : 0;
}

int run_show_pp(struct invocation *call)
{
    return show(call, &call->session->primary);
}

int run_show_sp(struct invocation *call)
{
    return show(call, &call->session->secondary);
}
