/* Shows a catalog's sources to one SQLite connection as virtual tables. */
#pragma once

#include "common/db/sqlite_value.h"
#include "common/sql/rewrite.h"
#include "common/table/source.h"

/* Start with it zeroed but for `db` and `catalog`, which it borrows. */
struct virtual_tables {
    sqlite3 *db;
    struct catalog *catalog;
    table_list added;
    ARRAY(struct access *) accesses;
    struct error failure; /* of ours, on its way out through SQLite */
    bool failed_to_open;  /* SQLite hides the code of a failure while it plans */
};

/* An sql_table_visitor. The table's source is opened only if a statement really reads it. */
int virtual_tables_add(void *context, const char *vdb, const struct table *table,
                       struct error *err);
/* Reports why the connection's last call failed. Returns -1. */
int virtual_tables_explain(struct virtual_tables *tables, struct error *err);
/* Drops the rows held for joins. No statement may be running. */
void virtual_tables_forget(struct virtual_tables *tables);
void virtual_tables_free(struct virtual_tables *tables);
