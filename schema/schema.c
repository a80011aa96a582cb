#include "schema/schema.h"

#include "common/base/map.h"
#include "common/sql/create.h"
#include "common/sql/token.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <strings.h>

struct vdb {
    char name[TABLE_MAX_NAME + 1];
    struct map tables;
};

struct schema {
    pthread_mutex_t lock;
    struct map vdbs;
};

/* Names match in any letter case, so maps are keyed by the lower case. */
struct key {
    char text[TABLE_MAX_NAME + 1];
};

static struct key key_of(const char *name)
{
    struct key key = {0};

    for (size_t i = 0; i < sizeof key.text && name[i]; i++)
        key.text[i] = (char)tolower((unsigned char)name[i]);
    return key;
}

struct schema *schema_create(struct error *err)
{
    struct schema *schema = malloc(sizeof *schema);

    if (schema)
        *schema = (struct schema){.lock = PTHREAD_MUTEX_INITIALIZER};
    else
        error_no_memory(err);
    return schema;
}

void schema_destroy(struct schema *schema)
{
    if (!schema)
        return;
    MAP_EACH (struct vdb, vdb, &schema->vdbs) {
        MAP_EACH (struct table, table, &vdb->tables)
            table_free(table);
        map_free(&vdb->tables);
    }
    map_free(&schema->vdbs);
    free(schema);
}

int schema_add_vdb(struct schema *schema, const char *name, struct error *err)
{
    struct token token = token_at(name);
    struct key key = key_of(name);

    if (token.kind != TOKEN_WORD || token.size != strlen(name) || token.size > TABLE_MAX_NAME ||
        token_is(token, "main temp"))
        return error_set(err, "\"%s\" cannot be the name of a VDB", name);
    pthread_mutex_lock(&schema->lock);
    struct vdb *vdb = map_obtain(&schema->vdbs, &key, sizeof key, sizeof *vdb);
    int status = vdb ? !*vdb->name : error_no_memory(err);
    if (status > 0)
        memcpy(vdb->name, name, token.size);
    pthread_mutex_unlock(&schema->lock);
    return status;
}

static struct vdb *find_vdb(struct schema *schema, const char *name, struct error *err)
{
    struct key key = key_of(name && *name ? name : "default");
    struct vdb *vdb = map_find(&schema->vdbs, &key, sizeof key);

    if (!vdb)
        error_set(err, "no such VDB: %s", name ? name : "default");
    return vdb;
}

/* Empties `table` if it keeps it. */
static int add_table(struct vdb *vdb, struct table *table, struct error *err)
{
    struct key key = key_of(table->name);
    struct table *kept = map_obtain(&vdb->tables, &key, sizeof key, sizeof *kept);

    if (!kept)
        return error_no_memory(err);
    if (*kept->name)
        return table_equal(kept, table)
                   ? 0
                   : error_set(err, "table %s exists, with another definition", kept->full_name);
    snprintf(table->full_name, sizeof table->full_name, "%s.%s", vdb->name, table->name);
    *kept = *table;
    *table = (struct table){0};
    return 1;
}

int schema_create_table(struct schema *schema, const char *vdb_name, const char *statement,
                        struct error *err)
{
    struct table table = {0};
    int status = -1;

    if (sql_parse_create(statement, &table, err) == 0 && table_add_metadata(&table, err) == 0) {
        pthread_mutex_lock(&schema->lock);
        struct vdb *vdb = find_vdb(schema, vdb_name, err);
        status = vdb ? add_table(vdb, &table, err) : -1;
        pthread_mutex_unlock(&schema->lock);
    }
    table_free(&table);
    return status;
}

const struct table *schema_find(struct schema *schema, const char *vdb_name, const char *name,
                                struct error *err)
{
    struct key key = key_of(name);

    pthread_mutex_lock(&schema->lock);
    struct vdb *vdb = find_vdb(schema, vdb_name, err);
    const struct table *table = vdb ? map_find(&vdb->tables, &key, sizeof key) : NULL;
    if (vdb && !table)
        error_set(err, "no such table: %s.%s", vdb->name, name);
    pthread_mutex_unlock(&schema->lock);
    return table;
}

const struct table *schema_find_full(struct schema *schema, const char *full_name,
                                     struct error *err)
{
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];

    return sql_split_table_name(full_name, vdb, name, err) < 0
               ? NULL
               : schema_find(schema, vdb, name, err);
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp((*(const struct table *const *)a)->name,
                      (*(const struct table *const *)b)->name);
}

int schema_list(struct schema *schema, const char *vdb_name, table_list *tables, struct error *err)
{
    pthread_mutex_lock(&schema->lock);
    struct vdb *vdb = find_vdb(schema, vdb_name, err);
    int status = vdb ? 0 : -1;

    for (struct table *table = vdb ? map_first(&vdb->tables) : NULL; table; table = map_next(table))
        if (!ARRAY_PUSH(*tables, table))
            status = error_no_memory(err);
    pthread_mutex_unlock(&schema->lock);
    if (tables->count)
        qsort(tables->items, tables->count, sizeof(const struct table *), compare_names);
    return status;
}
