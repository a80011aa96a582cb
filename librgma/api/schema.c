#include "librgma/api/results.h"

#include <string.h>

static struct request begin(const char *operation, const char *vdb, const char *name,
                            const char *value)
{
    struct request request = {"SchemaServlet", .operation = operation};

    request_add_text(&request, "vdbName", vdb);
    request_add_text(&request, "canForward", "true");
    if (name)
        request_add_text(&request, name, value);
    return request;
}

static int change(struct request request, RGMAException **exception)
{
    struct making making = {0};

    making_ask(&making, &request, 1, NO_CELL);
    return making_finish(&making, exception) ? 0 : -1;
}

static int change_with_rules(struct request request, const char *name, int count, char **rules,
                             RGMAException **exception)
{
    for (int i = 0; i < count; i++)
        request_add_text(&request, name, rules ? rules[i] : NULL);
    return change(request, exception);
}

int RGMASchema_createTable(const char *vdbName, const char *statement, int numRules, char **rules,
                           RGMAException **exception)
{
    return change_with_rules(begin("createTable", vdbName, "createTableStatement", statement),
                             "tableAuthz", numRules, rules, exception);
}

int RGMASchema_createView(const char *vdbName, const char *statement, int numRules, char **rules,
                          RGMAException **exception)
{
    return change_with_rules(begin("createView", vdbName, "createViewStatement", statement),
                             "viewAuthz", numRules, rules, exception);
}

int RGMASchema_setAuthorizationRules(const char *vdbName, const char *tableName, int numRules,
                                     char **rules, RGMAException **exception)
{
    return change_with_rules(begin("setAuthorizationRules", vdbName, "tableName", tableName),
                             "tableAuthz", numRules, rules, exception);
}

int RGMASchema_createIndex(const char *vdbName, const char *statement, RGMAException **exception)
{
    return change(begin("createIndex", vdbName, "createIndexStatement", statement), exception);
}

int RGMASchema_dropTable(const char *vdbName, const char *tableName, RGMAException **exception)
{
    return change(begin("dropTable", vdbName, "tableName", tableName), exception);
}

int RGMASchema_dropView(const char *vdbName, const char *viewName, RGMAException **exception)
{
    return change(begin("dropView", vdbName, "viewName", viewName), exception);
}

int RGMASchema_dropIndex(const char *vdbName, const char *tableName, const char *indexName,
                         RGMAException **exception)
{
    struct request request = begin("dropIndex", vdbName, "tableName", tableName);

    request_add_text(&request, "indexName", indexName);
    return change(request, exception);
}

int RGMASchema_alter(const char *vdbName, const char *tableOrView, const char *name,
                     const char *action, const char *column, const char *type,
                     RGMAException **exception)
{
    struct request request = begin("alter", vdbName, "tableName", name);

    request_add_text(&request, "tableOrView", tableOrView);
    request_add_text(&request, "action", action);
    request_add_text(&request, "name", column);
    if (type)
        request_add_text(&request, "type", type);
    return change(request, exception);
}

static RGMAStringList *get_strings(struct request request, RGMAException **exception)
{
    struct making making = {0};
    int rows = making_ask(&making, &request, 1, NO_CELL);
    RGMAStringList *list = making_array(&making, 1, sizeof *list);

    if (list)
        *list = (RGMAStringList){rows, making_array(&making, (size_t)rows, sizeof(char *))};
    for (int i = 0; list && !making.failed && i < rows; i++)
        list->string[i] = making_text(&making, making_cell(&making, 1, i, 0));
    if (making_finish(&making, exception))
        return list;
    RGMA_freeStringList(list);
    return NULL;
}

RGMAStringList *RGMASchema_getAllTables(const char *vdbName, RGMAException **exception)
{
    return get_strings(begin("getAllTables", vdbName, NULL, NULL), exception);
}

RGMAStringList *RGMASchema_getAuthorizationRules(const char *vdbName, const char *tableName,
                                                 RGMAException **exception)
{
    return get_strings(begin("getAuthorizationRules", vdbName, "tableName", tableName), exception);
}

RGMATableDefinition *RGMASchema_getTableDefinition(const char *vdbName, const char *tableName,
                                                   RGMAException **exception)
{
    enum { TABLE, NAME, TYPE, SIZE, NOT_NULL, KEY, BASE, WIDTH };
    struct request request = begin("getTableDefinition", vdbName, "tableName", tableName);
    struct making making = {0};
    int rows = making_ask(&making, &request, WIDTH, BASE);
    RGMATableDefinition *table = making_array(&making, 1, sizeof *table);

    if (table && rows)
        *table =
            (RGMATableDefinition){making_text(&making, making_cell(&making, WIDTH, 0, TABLE)),
                                  making_text(&making, making_cell(&making, WIDTH, 0, BASE)), rows,
                                  making_array(&making, (size_t)rows, sizeof *table->column)};
    for (int i = 0; table && !making.failed && i < rows; i++)
        table->column[i] = (RGMAColumnDefinition){
            making_text(&making, making_cell(&making, WIDTH, i, NAME)),
            making_column_type(&making, making_cell(&making, WIDTH, i, TYPE)),
            (int)strtol(making_cell(&making, WIDTH, i, SIZE), NULL, 10),
            reply_is_true(making_cell(&making, WIDTH, i, NOT_NULL)),
            reply_is_true(making_cell(&making, WIDTH, i, KEY))};
    if (making_finish(&making, exception))
        return table;
    RGMA_freeTableDefinition(table);
    return NULL;
}

/* Takes the rows from `first` on that are of one index. */
static RGMAIndex read_index(struct making *making, int first, int rows)
{
    RGMAIndex index = {.indexName = making_text(making, making_cell(making, 2, first, 0))};

    while (first + index.numCols < rows && !strcmp(making_cell(making, 2, first + index.numCols, 0),
                                                   making_cell(making, 2, first, 0)))
        index.numCols++;
    index.column = making_array(making, (size_t)index.numCols, sizeof(char *));
    for (int i = 0; index.column && i < index.numCols; i++)
        index.column[i] = making_text(making, making_cell(making, 2, first + i, 1));
    return index;
}

RGMAIndexList *RGMASchema_getTableIndexes(const char *vdbName, const char *tableName,
                                          RGMAException **exception)
{
    struct request request = begin("getTableIndexes", vdbName, "tableName", tableName);
    struct making making = {0};
    int rows = making_ask(&making, &request, 2, NO_CELL);
    RGMAIndexList *list = making_array(&making, 1, sizeof *list);

    if (list)
        list->index = making_array(&making, (size_t)rows, sizeof *list->index);
    for (int row = 0; list && !making.failed && row < rows;
         row += list->index[list->numIndexes++].numCols)
        list->index[list->numIndexes] = read_index(&making, row, rows);
    if (making_finish(&making, exception))
        return list;
    RGMA_freeIndexList(list);
    return NULL;
}
