#include "librgma/definition.h"

#include "common/sql/token.h"
#include "librgma/request.h"

#include <stdio.h>
#include <strings.h>

enum { TABLE, NAME, TYPE, SIZE, NOT_NULL, KEY, BASE, WIDTH };

static int add_columns(struct table *table, const struct reply *reply, struct error *err)
{
    int rows = reply_rows(reply, WIDTH, BASE, err);

    for (int row = 0; row < rows; row++) {
        const char *const *cells = &reply->cells.items[row * WIDTH];
        struct column column = {.max_length = (int)strtol(cells[SIZE], NULL, 10),
                                .not_null = reply_is_true(cells[NOT_NULL]),
                                .key = reply_is_true(cells[KEY])};

        snprintf(column.name, sizeof column.name, "%s", cells[NAME]);
        for (enum metadata which = 0; which < METADATA_COUNT; which++)
            column.metadata |= !strcasecmp(column.name, table_metadata_column(which)->name);
        if (!column_set_type(&column, cells[TYPE]))
            return error_set(err, "the server gave the unknown type %s", cells[TYPE]);
        if (table_add_column(table, &column, err) < 0)
            return -1;
    }
    return rows < 0 ? -1 : 0;
}

int definition_fetch(const struct site *site, const char *full_name, struct table *table,
                     char base[TABLE_MAX_NAME + 1], struct error *err)
{
    struct request request = {"SchemaServlet", .operation = "getTableDefinition"};
    char vdb[TABLE_MAX_NAME + 1];
    struct reply reply = {0};

    if ((!site && !(site = site_find(NULL, err))) ||
        sql_split_table_name(full_name, vdb, table->name, err) < 0)
        return -1;
    request_add_text(&request, "vdbName", vdb);
    request_add_text(&request, "tableName", table->name);
    request_add_text(&request, "canForward", "true");
    request_add_text(&request, "exactTypes", "true");

    int status =
        request_send(&request, site, -1, &reply, err) < 0 ? -1 : add_columns(table, &reply, err);
    if (status == 0 && base)
        snprintf(base, TABLE_MAX_NAME + 1, "%s",
                 reply.cells.count && reply.cells.items[BASE] ? reply.cells.items[BASE] : "");
    reply_free(&reply);
    request_free(&request);
    return status;
}
