#include "schema/schema.h"

#include "common/base/map.h"
#include "common/db/mirror.h"
#include "common/sql/token.h"
#include "schema/rules.h"

#include <ctype.h>
#include <pthread.h>
#include <stdio.h>
#include <strings.h>
#include <xxhash.h>

enum { MAX_RELATIONS = 100000, MAX_MEGABYTES_EACH = 256 };

struct vdb {
    char name[TABLE_MAX_NAME + 1];
    const json_t *file;   /* NULL while it is hidden */
    struct map relations; /* of shared pointers */
};

struct schema {
    pthread_mutex_t changing; /* held through a change, which may wait for the disk */
    pthread_mutex_t lock;     /* to alter what follows, hold both; to read it, either */
    struct map vdbs;
    json_t *files;
    struct database *database;
    _Atomic uint64_t version;
    _Atomic int64_t loaded; /* the mirror's version of the definitions */
    json_t *stored;         /* their [vdb, document] by id, as they were then */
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

static struct vdb *obtain_vdb(struct schema *schema, const char *name, struct error *err)
{
    struct key key = key_of(name);
    struct vdb *vdb = map_obtain(&schema->vdbs, &key, sizeof key, sizeof *vdb);

    if (!vdb)
        error_no_memory(err);
    else if (!*vdb->name)
        snprintf(vdb->name, sizeof vdb->name, "%s", name);
    return vdb;
}

static struct vdb *find_vdb(struct schema *schema, const char *name, struct error *err)
{
    struct key key = key_of(name = name && *name ? name : "default");
    struct vdb *vdb = map_find(&schema->vdbs, &key, sizeof key);

    if (vdb && vdb->file)
        return vdb;
    error_set(err, "no such VDB: %s", name);
    return NULL;
}

static const struct relation *find_relation(const struct vdb *vdb, const char *name)
{
    struct key key = key_of(name);
    const struct relation **entry = map_find(&vdb->relations, &key, sizeof key);

    return entry ? *entry : NULL;
}

/* Makes an empty entry for each new name, so that installing cannot fail. */
static int reserve_names(struct vdb *vdb, const struct definition *old,
                         const struct definition *new, struct error *err)
{
    for (size_t i = 0; i < new->count; i++) {
        const char *name = new->relations[i].table.name;
        struct key key = key_of(name);
        const struct relation **entry =
            map_obtain(&vdb->relations, &key, sizeof key, sizeof *entry);

        if (!entry)
            return error_no_memory(err);
        if ((*entry && (*entry)->definition != old) ||
            (i && !strcasecmp(name, new->relations->table.name)))
            return error_set(err, "a table or view called %s exists", name);
    }
    return 0;
}

/* Either may be NULL. It also clears away the entries that were reserved in vain. */
static void install(struct vdb *vdb, const struct definition *old, const struct definition *new)
{
    for (size_t i = 0; new && i < new->count; i++) {
        struct key key = key_of(new->relations[i].table.name);
        const struct relation **entry = map_find(&vdb->relations, &key, sizeof key);

        relation_release(*entry);
        *entry = relation_share(&new->relations[i]);
    }
    if (new && !old)
        return;
    MAP_EACH (const struct relation *, entry, &vdb->relations) {
        if (!*entry || (*entry)->definition == old) {
            relation_release(*entry);
            map_remove(&vdb->relations, entry);
        }
    }
}

static int save(struct schema *schema, const struct vdb *vdb, const struct definition *old,
                const struct definition *new, struct error *err)
{
    if (!new)
        return database_run(schema->database, "DELETE FROM definition WHERE id = ?",
                            CELLS(INTEGER_CELL(old->id)), err);

    char *text = json_dumps(new->document, JSON_COMPACT);
    int status =
        text
            ? database_run(
                  schema->database,
                  "INSERT INTO definition VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET document = excluded.document",
                  CELLS(INTEGER_CELL(new->id), TEXT_CELL(vdb->name), TEXT_CELL(text)), err)
            : error_no_memory(err);
    free(text);
    return status;
}

/* Needs `changing`. A NULL document drops the table. If it is to be `saved`, that ends the
 * transaction. */
static int replace(struct schema *schema, struct vdb *vdb, const struct definition *old,
                   json_t *document, bool saved, struct error *err)
{
    struct definition *new = document ? definition_create(vdb->name, document, err) : NULL;

    if (document && !new)
        return -1;
    pthread_mutex_lock(&schema->lock);
    int status = new ? reserve_names(vdb, old, new, err) : 0;
    pthread_mutex_unlock(&schema->lock);
    if (status == 0 && saved)
        status = save(schema, vdb, old, new, err) < 0
                     ? -1
                     : database_run(schema->database, "COMMIT", NULL, err);
    pthread_mutex_lock(&schema->lock);
    install(vdb, status < 0 ? NULL : old, status < 0 ? NULL : new);
    schema->version++;
    pthread_mutex_unlock(&schema->lock);
    definition_release(new);
    return status;
}

static int add_stored(void *stored, const struct cell *row, struct error *err)
{
    json_t *document = json_loads(row[2].value.text, 0, NULL);

    if (!document)
        return error_set(err, "a stored definition is damaged");
    return json_object_set_new(stored, value_spell(row[0].value, (char[VALUE_SPELLING_SIZE]){0}),
                               json_pack("[so]", row[1].value.text, document)) < 0
               ? error_no_memory(err)
               : 0;
}

/* Makes the definition of that entry's id the entry's own; or, unless it `stays`, drops it. */
static int follow_entry(struct schema *schema, const json_t *entry, bool stays, struct error *err)
{
    pthread_mutex_lock(&schema->lock);
    struct vdb *vdb = obtain_vdb(schema, json_string_value(json_array_get(entry, 0)), err);
    pthread_mutex_unlock(&schema->lock);

    json_t *document = json_array_get(entry, 1);
    const struct relation *found = vdb ? find_relation(vdb, json_text_at(document, "name")) : NULL;
    const struct definition *old =
        found && found->definition->id == json_integer_value(json_object_get(document, "id"))
            ? found->definition
            : NULL;

    if (!vdb)
        return -1;
    if (stays ? old && json_equal(old->document, document) : !old)
        return 0;
    return replace(schema, vdb, old, stays ? document : NULL, false, err);
}

/* Needs `changing`. A name may pass from one definition to another, so a failure is tried again. */
static int load(struct schema *schema, struct error *err)
{
    int64_t version = mirror_version(schema->database, "definition");
    json_t *stored = json_object(), *entry;
    const char *id;
    int status = -1;

    if (database_query(schema->database, "SELECT id, vdb, document FROM definition", NULL,
                       add_stored, stored, err) < 0) {
        json_decref(stored);
        return -1;
    }
    json_object_foreach (schema->stored, id, entry)
        if (!json_object_get(stored, id))
            follow_entry(schema, entry, false, err);
    for (int attempt = 0; status < 0 && attempt < 2; attempt++) {
        status = 0;
        json_object_foreach (stored, id, entry)
            status |= follow_entry(schema, entry, true, err);
    }
    json_decref(schema->stored);
    schema->stored = stored;
    schema->loaded = version;
    return status;
}

static bool is_behind(struct schema *schema)
{
    return schema->loaded != mirror_version(schema->database, "definition");
}

void schema_refresh(struct schema *schema)
{
    if (!is_behind(schema))
        return;
    pthread_mutex_lock(&schema->changing);
    if (is_behind(schema))
        load(schema, &(struct error){0});
    pthread_mutex_unlock(&schema->changing);
}

struct schema *schema_create(struct database *database, struct error *err)
{
    struct schema *schema = malloc(sizeof *schema);

    if (!schema) {
        error_no_memory(err);
        return NULL;
    }
    *schema =
        (struct schema){PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, .database = database};
    if (load(schema, err) == 0)
        return schema;
    schema_destroy(schema);
    return NULL;
}

void schema_destroy(struct schema *schema)
{
    if (!schema)
        return;
    MAP_EACH (struct vdb, vdb, &schema->vdbs) {
        MAP_EACH (const struct relation *, entry, &vdb->relations)
            relation_release(*entry);
        map_free(&vdb->relations);
    }
    map_free(&schema->vdbs);
    json_decref(schema->files);
    json_decref(schema->stored);
    free(schema);
}

/* A rule that was taken out of a file must not hold until the next start. */
static int follow_file_rules(struct schema *schema, struct vdb *vdb, const struct definition *old,
                             const json_t *rules, struct error *err)
{
    if (json_equal(rules, old->relations->rules))
        return 0;

    int is_altered = database_run(schema->database, "SELECT 1 FROM definition WHERE id = ?",
                                  CELLS(INTEGER_CELL(old->id)), err);
    if (is_altered)
        return is_altered < 0 ? -1 : 0;

    json_t *document = json_deep_copy(old->document);
    int status = json_object_set_new(document, "rules", json_deep_copy(rules)) < 0
                     ? error_no_memory(err)
                     : replace(schema, vdb, old, document, false, err);
    json_decref(document);
    return status;
}

/* A file's table is stored only once it has been changed, so its id must follow from its name. */
static int add_file_table(struct schema *schema, struct vdb *vdb, const json_t *table,
                          struct error *err)
{
    struct key keys[] = {key_of(vdb->name), key_of(json_text_at(table, "name"))};
    const struct relation *old = find_relation(vdb, keys[1].text);

    if (old)
        return follow_file_rules(schema, vdb, old->definition, json_object_get(table, "rules"),
                                 err);

    json_t *document = json_deep_copy(table);
    int status = json_integer_set(json_object_get(document, "id"),
                                  (json_int_t)(XXH3_64bits(keys, sizeof keys) >> 1)) < 0
                     ? error_no_memory(err)
                     : replace(schema, vdb, NULL, document, false, err);
    json_decref(document);
    return status;
}

static int show_vdbs(struct schema *schema, const json_t *files, struct error *err)
{
    const json_t *file;
    size_t i;

    MAP_EACH (struct vdb, vdb, &schema->vdbs)
        vdb->file = NULL;
    json_decref(schema->files);
    schema->files = json_incref((json_t *)files);
    schema->version++;
    json_array_foreach (files, i, file) {
        struct vdb *vdb = obtain_vdb(schema, json_text_at(file, "name"), err);

        if (!vdb)
            return -1;
        vdb->file = file;
    }
    return 0;
}

int schema_set_vdbs(struct schema *schema, const json_t *vdbs, struct error *err)
{
    pthread_mutex_lock(&schema->changing);
    pthread_mutex_lock(&schema->lock);
    int status = show_vdbs(schema, vdbs, err);
    pthread_mutex_unlock(&schema->lock);
    MAP_EACH (struct vdb, vdb, &schema->vdbs) {
        const json_t *tables = json_object_get(vdb->file, "tables");

        for (size_t i = 0; status == 0 && i < json_array_size(tables); i++)
            status = add_file_table(schema, vdb, json_array_get(tables, i), err);
    }
    pthread_mutex_unlock(&schema->changing);
    return status;
}

json_t *schema_vdbs(struct schema *schema)
{
    pthread_mutex_lock(&schema->lock);
    json_t *files = json_incref(schema->files);
    pthread_mutex_unlock(&schema->lock);
    return files;
}

json_t *schema_hosts_of(struct schema *schema, const struct relation *relation)
{
    char name[TABLE_MAX_NAME + 1] = "", table[TABLE_MAX_NAME + 1];
    struct error err;

    sql_split_table_name(relation->table.full_name, name, table, &err);
    pthread_mutex_lock(&schema->lock);
    const struct vdb *vdb = find_vdb(schema, name, &err);
    json_t *hosts = json_incref(json_object_get(vdb ? vdb->file : NULL, "hosts"));
    pthread_mutex_unlock(&schema->lock);
    return hosts;
}

bool schema_serves_vdb_of(struct schema *schema, const char *full_name)
{
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];
    struct error err;

    pthread_mutex_lock(&schema->lock);
    bool served =
        sql_split_table_name(full_name, vdb, name, &err) == 0 && find_vdb(schema, vdb, &err);
    pthread_mutex_unlock(&schema->lock);
    return served;
}

uint64_t schema_version(const struct schema *schema)
{
    return schema->version;
}

/* The server's owner could edit its files anyway. */
static bool may(const struct caller *caller, char action, const struct vdb *vdb,
                const struct relation *relation)
{
    return caller->owns_server ||
           (relation && rules_allow(relation->base->rules, caller, action)) ||
           rules_allow(json_object_get(vdb->file, "rules"), caller, action);
}

/* Whoever changes a table, it counts against its creator. */
static int check_growth(const struct vdb *vdb, const struct definition *old, const json_t *document,
                        struct error *err)
{
    const char *creator = json_text_at(document, "creator");
    size_t size = definition_size(document);

    if (!*creator || (old && size <= old->size))
        return 0;
    MAP_EACH (const struct relation *, entry, &vdb->relations) {
        const struct definition *other = (*entry)->definition;

        if (*entry == (*entry)->base && other != old &&
            !strcmp(creator, json_text_at(other->document, "creator")))
            size += other->size;
    }
    return size >> 20 < MAX_MEGABYTES_EACH
               ? 0
               : error_set(err, "the definitions of one user's tables in a VDB take at most %d MB",
                           MAX_MEGABYTES_EACH);
}

static int apply(struct schema *schema, const struct caller *caller, const struct change *change,
                 struct error *err)
{
    struct vdb *vdb = find_vdb(schema, change->vdb, err);
    const struct relation *target = vdb ? find_relation(vdb, change->target) : NULL;
    const struct definition *old = target ? target->definition : NULL;
    bool creates = change->kind == CREATE_TABLE;
    json_t *document;

    if (!vdb)
        return -1;
    if ((creates || target) && !may(caller, creates ? 'C' : 'W', vdb, target))
        return error_set(err, "no rule lets %s %s %s", caller->subject,
                         creates ? "create tables in" : "change",
                         creates ? vdb->name : target->table.full_name);
    if (change->kind <= CREATE_VIEW && vdb->relations.count >= MAX_RELATIONS)
        return error_set(err, "a VDB has at most %d tables and views", MAX_RELATIONS);

    int status = change_apply(change, target, caller, &document, err);
    if (status == 0 && document && !caller->owns_server)
        status = check_growth(vdb, old, document, err);
    if (status == 0 && (old ? !json_equal(document, old->document) : document != NULL))
        status = replace(schema, vdb, old, document, true, err) < 0 ? -1 : 1;
    json_decref(document);
    if (status < 0 && change->kind >= ADD_COLUMN)
        error_add_context(err, "cannot %s column %s",
                          change->kind == ADD_COLUMN    ? "add"
                          : change->kind == DROP_COLUMN ? "drop"
                                                        : "modify",
                          change->item);
    return status;
}

int schema_change(struct schema *schema, const struct caller *caller, struct change change,
                  struct error *err)
{
    int status = change_parse(&change, err);

    pthread_mutex_lock(&schema->changing);
    if (status == 0) {
        /* While the transaction lasts no other server can change anything, and it sees what they
         * have. */
        status = database_begin(schema->database, err) < 0 ||
                         (is_behind(schema) && load(schema, err) < 0)
                     ? -1
                     : apply(schema, caller, &change, err);
        database_end(schema->database, -1, err);
        if (is_behind(schema))
            load(schema, &(struct error){0});
    }
    pthread_mutex_unlock(&schema->changing);
    change_free(&change);
    return status;
}

const struct relation *schema_describe(struct schema *schema, const struct caller *caller,
                                       const char *vdb_name, const char *name, struct error *err)
{
    pthread_mutex_lock(&schema->lock);
    struct vdb *vdb = find_vdb(schema, vdb_name, err);
    const struct relation *relation = vdb ? find_relation(vdb, name) : NULL, *shared = NULL;

    if (vdb && !relation)
        error_set(err, "no such table: %s.%s", vdb->name, name);
    else if (relation && caller && !may(caller, 'R', vdb, relation))
        error_set(err, "no rule lets %s see the definition of %s", caller->subject,
                  relation->table.full_name);
    else if (relation)
        shared = relation_share(relation);
    pthread_mutex_unlock(&schema->lock);
    return shared;
}

const struct relation *schema_find(struct schema *schema, const char *vdb, const char *name,
                                   struct error *err)
{
    return schema_describe(schema, NULL, vdb, name, err);
}

const struct relation *schema_find_full(struct schema *schema, const char *full_name,
                                        struct error *err)
{
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];

    return sql_split_table_name(full_name, vdb, name, err) < 0
               ? NULL
               : schema_find(schema, vdb, name, err);
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp((*(const struct relation *const *)a)->table.name,
                      (*(const struct relation *const *)b)->table.name);
}

static int list(const struct vdb *vdb, const struct caller *caller, schema_visitor *visit,
                void *context, struct error *err)
{
    const struct relation **visible = calloc(vdb->relations.count + 1, sizeof *visible);
    size_t count = 0;

    if (!visible)
        return error_no_memory(err);
    MAP_EACH (const struct relation *, entry, &vdb->relations)
        if (may(caller, 'R', vdb, *entry))
            visible[count++] = *entry;
    qsort(visible, count, sizeof *visible, compare_names);
    for (size_t i = 0; i < count; i++)
        visit(context, visible[i]);
    free(visible);
    return 0;
}

int schema_list(struct schema *schema, const struct caller *caller, const char *vdb_name,
                schema_visitor *visit, void *context, struct error *err)
{
    pthread_mutex_lock(&schema->changing);
    struct vdb *vdb = find_vdb(schema, vdb_name, err);
    int status = vdb ? list(vdb, caller, visit, context, err) : -1;
    pthread_mutex_unlock(&schema->changing);
    return status;
}
