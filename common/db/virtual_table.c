#include "common/db/virtual_table.h"

#include "common/db/join_index.h"
#include "common/db/meter.h"
#include "common/sql/quote.h"

struct virtual_table {
    sqlite3_vtab base;
    struct virtual_tables *all;
    const struct table *table;
    struct source *source;
};

/* A plan, and its rows once it has been asked for them twice. */
struct access {
    struct plan plan;
    struct join_index index;
    size_t uses;
};

struct virtual_cursor {
    sqlite3_vtab_cursor base;
    struct pass pass;
    const struct join_index *index; /* where the rows come from, if not from the pass */
    struct join_match match;
    bool ended;
};

static int connect_table(sqlite3 *db, void *context, int, const char *const *, sqlite3_vtab **out,
                         char **)
{
    static const char *const types[] = {"", "INTEGER", "REAL", "TEXT",
                                        ("TEXT COLLATE " TIMESTAMP_COLLATION)};
    struct virtual_tables *all = context;
    const struct table *table = all->added.items[all->added.count - 1];
    struct buffer sql = {0};

    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];

        buffer_append_text(&sql, i ? ", " : "CREATE TABLE x (");
        sql_append_quoted(&sql, '"', column->name);
        /* The first word of the type is for us, and the last gives SQLite's affinity. */
        buffer_printf(&sql, " %s %s%s", sql_type_name(column->sql_type),
                      column->metadata ? "HIDDEN " : "", types[column->type]);
    }
    buffer_append_byte(&sql, ')');

    const char *text = buffer_text(&sql);
    int status = sql.failed ? SQLITE_NOMEM : sqlite3_declare_vtab(db, text);
    buffer_free(&sql);
    if (status != SQLITE_OK)
        return status;

    struct virtual_table *self = malloc(sizeof *self);
    if (!self)
        return SQLITE_NOMEM;
    *self = (struct virtual_table){.all = all, .table = table};
    *out = &self->base;
    return SQLITE_OK;
}

/* Being a function of its own keeps SQLite from offering the module itself as a table. */
static int create_table(sqlite3 *db, void *context, int count, const char *const *arguments,
                        sqlite3_vtab **out, char **message)
{
    return connect_table(db, context, count, arguments, out, message);
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int choose_plan(sqlite3_vtab *table, sqlite3_index_info *info)
{
    struct virtual_table *self = (struct virtual_table *)table;
    struct virtual_tables *all = self->all;

    if (!self->source &&
        !(self->source = all->catalog->open(all->catalog, self->table, NULL, &all->failure))) {
        all->failed_to_open = true;
        return SQLITE_ABORT;
    }

    struct access *access = calloc(1, sizeof *access);
    info->idxNum = (int)all->accesses.count;
    if (!access || !ARRAY_PUSH(all->accesses, access)) {
        free(access);
        return SQLITE_NOMEM;
    }
    return plan_choose(&access->plan, self->table, self->source->rows, info) ? SQLITE_OK
                                                                             : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *, sqlite3_vtab_cursor **out)
{
    struct virtual_cursor *self = calloc(1, sizeof *self);

    *out = (sqlite3_vtab_cursor *)self;
    return *out ? SQLITE_OK : SQLITE_NOMEM;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    pass_free(&((struct virtual_cursor *)cursor)->pass);
    free(cursor);
    return SQLITE_OK;
}

static int advance(sqlite3_vtab_cursor *cursor)
{
    struct virtual_cursor *self = (struct virtual_cursor *)cursor;

    if (self->index) {
        struct join_match *match = &self->match;

        match->row = match->by_key ? match->row->next_with_key : match->row->next_of_all;
        self->ended = match->row == match->end;
        return SQLITE_OK;
    }

    int status = pass_advance(&self->pass, &((struct virtual_table *)cursor->pVtab)->all->failure);
    self->ended = status <= 0;
    return status < 0 ? SQLITE_ABORT : SQLITE_OK;
}

static int start(sqlite3_vtab_cursor *cursor, int number, const char *, int,
                 sqlite3_value **operands)
{
    struct virtual_cursor *self = (struct virtual_cursor *)cursor;
    struct virtual_table *table = (struct virtual_table *)cursor->pVtab;
    struct virtual_tables *all = table->all;
    struct access *access = all->accesses.items[number];

    self->index = ++access->uses > 1 ? &access->index : NULL;
    if (access->uses <= 2 &&
        pass_start(&self->pass, &access->plan, all->catalog, table->source,
                   plan_condition(&access->plan, operands, self->index), &all->failure) < 0)
        return SQLITE_ABORT;
    if (!self->index)
        return advance(cursor);
    if (access->uses == 2 && join_index_build(&access->index, &self->pass, &all->failure) < 0)
        return SQLITE_ABORT;
    self->match = join_index_find(&access->index, operands);
    self->ended = !self->match.row;
    return SQLITE_OK;
}

static int has_ended(sqlite3_vtab_cursor *cursor)
{
    return ((struct virtual_cursor *)cursor)->ended;
}

static int give_value(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
    struct virtual_cursor *self = (struct virtual_cursor *)cursor;

    value_to_sqlite(result, self->index
                                ? self->match.row->values[self->index->positions.items[column]]
                                : pass_value(&self->pass, (size_t)column));
    return SQLITE_OK;
}

static int give_row_number(sqlite3_vtab_cursor *cursor, sqlite3_int64 *number)
{
    struct virtual_cursor *self = (struct virtual_cursor *)cursor;

    *number = self->index ? self->match.row->number : pass_row_number(&self->pass);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xCreate = create_table,
    .xConnect = connect_table,
    .xBestIndex = choose_plan,
    .xDisconnect = disconnect_table,
    .xDestroy = disconnect_table,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start,
    .xNext = advance,
    .xEof = has_ended,
    .xColumn = give_value,
    .xRowid = give_row_number,
};

static int execute(struct virtual_tables *tables, char *sql, struct error *err)
{
    int status = sql ? sqlite3_exec(tables->db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;

    sqlite3_free(sql);
    return status == SQLITE_OK ? 0 : virtual_tables_explain(tables, err);
}

/* Each VDB is an attached database, and bare names live in the main one. */
int virtual_tables_add(void *context, const char *vdb, const struct table *table, struct error *err)
{
    struct virtual_tables *tables = context;

    if (!tables->added.count &&
        sqlite3_create_module(tables->db, "source", &module, tables) != SQLITE_OK)
        return virtual_tables_explain(tables, err);
    if (!ARRAY_PUSH(tables->added, table))
        return error_no_memory(err);
    if (vdb && sqlite3_db_readonly(tables->db, vdb) < 0 &&
        execute(tables, sqlite3_mprintf("ATTACH ':memory:' AS \"%w\"", vdb), err) < 0)
        return -1;
    return execute(tables,
                   sqlite3_mprintf("CREATE VIRTUAL TABLE IF NOT EXISTS \"%w\".\"%w\" USING source",
                                   vdb ? vdb : "main", table->name),
                   err);
}

int virtual_tables_explain(struct virtual_tables *tables, struct error *err)
{
    switch (tables->failed_to_open ? SQLITE_ABORT : sqlite3_errcode(tables->db)) {
    case SQLITE_ABORT:
        *err = tables->failure;
        return -1;
    case SQLITE_OK:
    case SQLITE_NOMEM:
        error_no_memory(err);
        return meter_explain(err);
    case SQLITE_FULL:
        error_temporary(err, "the disk has no room for the query's temporary files");
        return meter_explain(err);
    default:
        return error_set(err, "%s", sqlite3_errmsg(tables->db));
    }
}

void virtual_tables_forget(struct virtual_tables *tables)
{
    for (size_t i = 0; i < tables->accesses.count; i++) {
        join_index_free(&tables->accesses.items[i]->index);
        tables->accesses.items[i]->uses = 0;
    }
}

void virtual_tables_free(struct virtual_tables *tables)
{
    virtual_tables_forget(tables);
    for (size_t i = 0; i < tables->accesses.count; i++) {
        free(tables->accesses.items[i]->plan.constraints.items);
        free(tables->accesses.items[i]);
    }
    free(tables->accesses.items);
    free(tables->added.items);
}
