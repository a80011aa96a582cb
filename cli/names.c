#include "cli/names.h"

#include "cli/calls.h"
#include "librgma/definition.h"

void names_of_tables(const char *vdb, text_list *names)
{
    struct reply reply = {0};
    struct error err;

    for (int i = 0, count = call_list_tables(vdb, &reply, &err); i < count; i++)
        text_list_add(names, reply.cells.items[i], &err);
    reply_free(&reply);
}

void names_of_columns(const struct session *session, const char *text, text_list *names)
{
    bool in_from = false;
    struct error err;

    for (struct token token = token_at(text); token.kind != TOKEN_END; token = token_after(token)) {
        struct token next = token_after(token);
        struct table definition = {0};
        struct table_name table;

        in_from = token_is(token, "FROM") || (in_from && !token_is(token, "SELECT WHERE BY"));
        if ((token_is(token, "FROM JOIN INTO TABLE ON") || (in_from && token_is(token, ","))) &&
            session_read_table(session, &next, &table, &err) == 0 &&
            definition_fetch(NULL, table.full, &definition, NULL, &err) == 0)
            for (size_t i = 0; i < definition.columns.count; i++)
                text_list_add(names, definition.columns.items[i].name, &err);
        table_free(&definition);
    }
}
