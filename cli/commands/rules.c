/* The session's list of rules, which new tables get. */
#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "common/base/number.h"

int run_rules_list(struct invocation *call)
{
    const text_list *rules = &call->session->rules;

    if (invocation_end(call) < 0)
        return -1;
    if (!rules->count)
        say("No rules currently defined");
    for (size_t i = 0; i < rules->count; i++)
        say("%zu - %s", i, rules->items[i]);
    return 0;
}

int run_rules_add(struct invocation *call)
{
    return call->rest.kind == TOKEN_END
               ? token_unexpected(call->rest, "a rule", &call->err)
               : text_list_add(&call->session->rules, call->rest.text, &call->err);
}

int run_rules_delete(struct invocation *call)
{
    text_list *rules = &call->session->rules;
    int64_t index;

    if (token_is(call->rest, "ALL") && token_after(call->rest).kind == TOKEN_END)
        text_list_free(rules);
    else if (number_parse(call->rest.text, 0, (int64_t)rules->count - 1, &index))
        text_list_remove(rules, (size_t)index);
    else
        return token_unexpected(call->rest, "a number that \"rules list\" shows", &call->err);
    return 0;
}

int run_rules_load(struct invocation *call)
{
    struct table_name table;
    text_list rules = {0};

    if (invocation_table(call, &table) < 0 || invocation_end(call) < 0 ||
        call_get_rules(&table, &rules, &call->err) < 0) {
        text_list_free(&rules);
        return -1;
    }
    text_list_free(&call->session->rules);
    call->session->rules = rules;
    return 0;
}

int run_rules_store(struct invocation *call)
{
    const text_list *rules = &call->session->rules;
    struct table_name table;

    if (invocation_table(call, &table) < 0 || invocation_end(call) < 0)
        return -1;

    struct request request = call_about(&table, "setAuthorizationRules");
    for (size_t i = 0; i < rules->count; i++)
        request_add_text(&request, "tableAuthz", rules->items[i]);
    return call_do(request, &call->err);
}
