#include "cli/session.h"

#include "cli/calls.h"
#include "cli/producers.h"
#include "librgma/own_server.h"

#include <ctype.h>

enum { USUAL_RETENTION = 600, USUAL_TIMEOUT = 60 };

static void note_vdb(struct session *session, const char *vdb)
{
    snprintf(session->vdb, sizeof session->vdb, "%s", vdb);
    for (char *at = session->vdb; *at; at++)
        *at = (char)(isascii(*at) ? toupper(*at) : *at);
}

int session_open(struct session *session, const char *url, const char *vdb, struct error *err)
{
    if (url && setenv("RGMA_URL", url, 1) < 0)
        return error_system(err, "cannot use the server \"%s\"", url);
    session->own_server = !site_is_named();
    session->query_type = QUERY_LATEST;
    session->timeout_seconds = USUAL_TIMEOUT;

    int retention = session->own_server ? FOR_EVER : USUAL_RETENTION;
    session->primary = (struct producer_plan){false, retention, retention, .storage = "memory"};
    if (session->own_server)
        memcpy(session->primary.storage, KEPT_STORE, sizeof KEPT_STORE);
    session->secondary = (struct producer_plan){true, USUAL_RETENTION, .storage = "database"};
    if (session->own_server && own_server_reach(err) < 0)
        return -1;
    if (!session->own_server || strcmp(vdb, "default") != 0)
        return session_use_vdb(session, vdb, err);
    note_vdb(session, vdb); /* an own server has it, and has just answered */
    return 0;
}

static int close_plan(struct producer_plan *plan, struct error *err)
{
    text_list_free(&plan->tables);
    text_list_free(&plan->predicates);
    return plan_close(plan, err);
}

int session_close(struct session *session, struct error *err)
{
    text_list_free(&session->rules);
    text_list_free(&session->history);
    buffer_free(&session->directed_to);

    int status = close_plan(&session->primary, err);
    return close_plan(&session->secondary, err) < 0 ? -1 : status;
}

int session_use_vdb(struct session *session, const char *vdb, struct error *err)
{
    struct reply reply = {0};
    int status = call_list_tables(vdb, &reply, err);

    reply_free(&reply);
    if (status >= 0)
        note_vdb(session, vdb);
    return status < 0 ? -1 : 0;
}

int session_read_table(const struct session *session, struct token *token, struct table_name *table,
                       struct error *err)
{
    if (!token_accept_table(token, table->vdb, table->name))
        return token_unexpected(*token, "a table's name", err);
    if (!*table->vdb)
        memcpy(table->vdb, session->vdb, sizeof table->vdb);
    stpcpy(stpcpy(stpcpy(table->full, table->vdb), "."), table->name);
    return 0;
}

int text_list_add(text_list *list, const char *text, struct error *err)
{
    char *copy = strdup(text);

    if (copy && ARRAY_PUSH(*list, copy))
        return 0;
    free(copy);
    return error_no_memory(err);
}

void text_list_remove(text_list *list, size_t index)
{
    free(list->items[index]);
    memmove(list->items + index, list->items + index + 1, (--list->count - index) * sizeof(char *));
}

void text_list_free(text_list *list)
{
    while (list->count)
        free(list->items[--list->count]);
    free(list->items);
    *list = (text_list){0};
}
