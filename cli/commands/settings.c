/* How queries are made. */
#include "cli/commands/commands.h"
#include "cli/duration.h"
#include "cli/output.h"
#include "common/base/number.h"

#include <ctype.h>

int run_set_query(struct invocation *call)
{
    static const char *const names[] = {"C continuous", "H history", "L latest", "S static"};
    enum query_type type = 0;
    int interval = 0;

    while (type < QUERY_TYPE_COUNT && !token_accept(&call->rest, names[type]))
        type++;
    if (type == QUERY_TYPE_COUNT)
        return token_unexpected(call->rest, "C, L, H or S", &call->err);
    if ((type != QUERY_STATIC && call->rest.kind != TOKEN_END &&
         duration_read(&call->rest, &interval, &call->err) < 0) ||
        invocation_end(call) < 0)
        return -1;
    call->session->query_type = type;
    call->session->query_type_chosen = true;
    call->session->interval_seconds = interval;
    return 0;
}

int run_show_query(struct invocation *call)
{
    int interval = call->session->interval_seconds;
    char time[DURATION_SIZE];

    say("Query type: %c%s%s", toupper(*query_type_name(call->session->query_type)),
        interval ? " with interval of " : "", interval ? duration_spell(interval, time) : "");
    return invocation_end(call);
}

int run_set_timeout(struct invocation *call)
{
    int seconds = 0;

    if ((!token_accept(&call->rest, "NONE") &&
         duration_read(&call->rest, &seconds, &call->err) < 0) ||
        invocation_end(call) < 0)
        return -1;
    call->session->timeout_seconds = seconds;
    return 0;
}

int run_show_timeout(struct invocation *call)
{
    char time[DURATION_SIZE];

    if (call->session->timeout_seconds)
        say("Timeout:  %s", duration_spell(call->session->timeout_seconds, time));
    else
        say("Timeout: None");
    return invocation_end(call);
}

int run_set_format(struct invocation *call)
{
    if (!format_named(call->rest.text))
        return token_unexpected(call->rest, "grid, csv or json", &call->err);
    call->session->format = format_named(call->rest.text);
    return 0;
}

int run_use_vdb(struct invocation *call)
{
    char name[TABLE_MAX_NAME + 1];

    return token_expect_name(&call->rest, name, &call->err) < 0 || invocation_end(call) < 0
               ? -1
               : session_use_vdb(call->session, name, &call->err);
}

int run_use_producer(struct invocation *call)
{
    const char *url = call->rest.text, *blank = strrchr(url, ' ');
    int64_t id;

    if (!blank || !number_parse(blank, 0, INT_MAX, &id))
        return error_set(&call->err, "give an endpoint and an ID that \"show producers\" lists");
    while (isblank((unsigned char)blank[-1]))
        blank--;
    buffer_clear(&call->session->directed_to);
    buffer_printf(&call->session->directed_to, "%d %.*s", (int)id, (int)(blank - url), url);
    return buffer_check(&call->session->directed_to, &call->err);
}

int run_use_mediator(struct invocation *call)
{
    buffer_clear(&call->session->directed_to);
    return invocation_end(call);
}
