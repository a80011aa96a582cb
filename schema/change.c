#include "schema/change.h"

#include "common/base/random.h"
#include "common/sql/quote.h"
#include "schema/rules.h"

#include <stdio.h>
#include <strings.h>

enum { MAX_PARTS = 1000 };

int change_parse(struct change *change, struct error *err)
{
    if (change->kind > CREATE_VIEW)
        return 0;
    change->target = change->kind == CREATE_TABLE ? change->table.name : change->list.table;
    if (change->kind == CREATE_TABLE)
        return sql_parse_create(change->statement, &change->table, err);
    return (change->kind == CREATE_INDEX ? sql_parse_create_index : sql_parse_create_view)(
        change->statement, &change->list, err);
}

void change_free(struct change *change)
{
    table_free(&change->table);
    free(change->list.columns.items);
}

/* The list holds names, or objects that have one. Returns its size if none matches. */
static size_t find_named(const json_t *list, const char *name)
{
    const json_t *item;
    size_t i;

    json_array_foreach (list, i, item)
        if (!strcasecmp(json_is_string(item) ? json_string_value(item) : json_text_at(item, "name"),
                        name))
            break;
    return i;
}

static json_t *get_named(const json_t *owner, const char *key, const char *name)
{
    return json_array_get(json_object_get(owner, key),
                          find_named(json_object_get(owner, key), name));
}

static void remove_named(json_t *owner, const char *key, const char *name)
{
    json_array_remove(json_object_get(owner, key), find_named(json_object_get(owner, key), name));
}

/* Takes over `item`. */
static int append(json_t *owner, const char *key, json_t *item, struct error *err)
{
    return json_array_append_new(json_object_get(owner, key), item) < 0 ? error_no_memory(err) : 0;
}

static int set_rules(const struct change *change, json_t *owner, enum rule_place place,
                     struct error *err)
{
    json_t *rules = json_array();

    if (json_object_set_new(owner, "rules", rules) < 0)
        return error_no_memory(err);
    for (size_t i = 0; i < change->rule_count; i++)
        if (rules_add(rules, change->rules[i], place, err) < 0)
            return -1;
    return 0;
}

static int add_creators_rule(json_t *rules, const struct caller *creator, struct error *err)
{
    struct buffer rule = {0};

    buffer_append_text(&rule, "[DN]=");
    sql_append_quoted(&rule, '\'', creator->subject);
    buffer_append_text(&rule, ":RW");

    int status = rules_add(rules, buffer_text(&rule), RULE_OF_TABLE, err);
    buffer_free(&rule);
    return status;
}

static bool same_type(const struct column *a, const struct column *b)
{
    return a->sql_type == b->sql_type && a->max_length == b->max_length;
}

static bool same_columns(const struct table *given, const struct table *kept)
{
    if (given->columns.count + METADATA_COUNT != kept->columns.count)
        return false;
    for (size_t i = 0; i < given->columns.count; i++) {
        const struct column *a = &given->columns.items[i], *b = &kept->columns.items[i];

        if (strcasecmp(a->name, b->name) != 0 || !same_type(a, b) || a->not_null != b->not_null ||
            a->key != b->key)
            return false;
    }
    return true;
}

/* Whoever runs the same CREATE again gets the same answer, although the table has the rule that
 * was added for its creator. */
static int compare_tables(const struct change *change, json_t *rules, const struct relation *kept,
                          struct error *err)
{
    if (!same_columns(&change->table, &kept->table))
        return error_set(err, "table %s exists, with other columns", kept->table.full_name);
    if (!rules_have_schema_rule(rules) && json_array_size(kept->rules) > json_array_size(rules)) {
        json_array_append(rules, json_array_get(kept->rules, json_array_size(rules)));
        if (!rules_have_schema_rule(rules))
            json_array_clear(rules);
    }
    return json_equal(rules, kept->rules)
               ? 0
               : error_set(err, "table %s exists, with other rules", kept->table.full_name);
}

static int fill_table(const struct change *change, const struct relation *kept,
                      const struct caller *creator, json_t *table, struct error *err)
{
    if (set_rules(change, table, RULE_OF_TABLE, err) < 0)
        return -1;

    json_t *rules = json_object_get(table, "rules");
    if (kept)
        return compare_tables(change, rules, kept, err);
    for (size_t i = 0; i < change->table.columns.count; i++)
        if (append(table, "columns", column_to_json(&change->table.columns.items[i]), err) < 0)
            return -1;
    return creator && !rules_have_schema_rule(rules) ? add_creators_rule(rules, creator, err) : 0;
}

static int create_table(const struct change *change, const struct relation *kept,
                        const struct caller *creator, json_t **document, struct error *err)
{
    json_t *table =
        json_pack("{ss sI si s[] s[] s[]}", "name", change->table.name, "id",
                  (json_int_t)(random_number() >> 1), "dropped", 0, "columns", "indexes", "views");
    int status = fill_table(change, kept, creator, table, err);

    if (status == 0 && creator &&
        json_object_set_new(table, "creator", json_string(creator->subject)) < 0)
        status = error_no_memory(err);
    if (kept)
        json_decref(table);
    else
        *document = table;
    return status;
}

static int add_listed_column(json_t *part, const struct table *base, const char *name,
                             struct error *err)
{
    int index = table_need_column(base, name, err);

    return index < 0 ? -1
                     : append(part, "columns", json_string(base->columns.items[index].name), err);
}

static int fill_part(const struct change *change, const struct table *base, json_t *part,
                     struct error *err)
{
    size_t listed = change->list.columns.count;

    for (size_t i = 0; i < (listed ? listed : base->columns.count - METADATA_COUNT); i++)
        if (add_listed_column(
                part, base,
                listed ? change->list.columns.items[i].text : base->columns.items[i].name, err) < 0)
            return -1;
    return change->kind == CREATE_VIEW ? set_rules(change, part, RULE_OF_VIEW, err) : 0;
}

/* A part is an index or a view. */
static int create_part(const struct change *change, const struct table *base, json_t *document,
                       struct error *err)
{
    const char *key = change->kind == CREATE_VIEW ? "views" : "indexes";
    const json_t *kept = get_named(document, key, change->list.name);
    json_t *part = json_pack("{ss s[]}", "name",
                             kept ? json_text_at(kept, "name") : change->list.name, "columns");
    int status = fill_part(change, base, part, err);

    if (status == 0 && kept && !json_equal(kept, part))
        status = error_set(err, "%s exists, with another definition", change->list.name);
    else if (status == 0 && !kept)
        status = json_array_size(json_object_get(document, key)) < MAX_PARTS
                     ? append(document, key, json_incref(part), err)
                     : error_set(err, "a table has at most %d %s", MAX_PARTS, key);
    json_decref(part);
    return status;
}

static int alter_view(const struct change *change, const struct table *base, json_t *view,
                      struct error *err)
{
    if (change->kind == MODIFY_COLUMN)
        return error_set(err, "a view's columns can only be added and dropped");
    if (change->kind == DROP_COLUMN)
        remove_named(view, "columns", change->item);
    else if (!get_named(view, "columns", change->item))
        return add_listed_column(view, base, change->item, err);
    return 0;
}

static int drop_column(const struct column *column, json_t *document, struct error *err)
{
    json_t *dropped = json_object_get(document, "dropped");

    if (column->not_null)
        return error_set(err, "it is NOT NULL");
    remove_named(document, "columns", column->name);
    return json_integer_set(dropped, json_integer_value(dropped) + 1);
}

static int add_column(struct column *column, const char *name, json_t *document, struct error *err)
{
    int dropped = (int)json_integer_value(json_object_get(document, "dropped"));
    int ever = dropped + (int)json_array_size(json_object_get(document, "columns"));

    if (sql_check_name(name, true, err) < 0)
        return -1;
    snprintf(column->name, sizeof column->name, "%s", name);
    if (dropped) /* no name has a dot */
        snprintf(column->alias, sizeof column->alias, ".%d", ever);
    return append(document, "columns", column_to_json(column), err);
}

static int modify_column(const struct column *kept, const struct column *wanted, json_t *document,
                         struct error *err)
{
    struct column column = *kept;
    json_t *columns = json_object_get(document, "columns");

    if (same_type(kept, wanted))
        return 0;
    if (kept->metadata || kept->sql_type > SQL_CHAR || wanted->sql_type > SQL_CHAR ||
        (wanted->max_length && (!kept->max_length || wanted->max_length < kept->max_length)))
        return error_set(err,
                         "only a column of text can change its type, and never to a smaller size");
    column.sql_type = wanted->sql_type;
    column.max_length = wanted->max_length;
    return json_array_set_new(columns, find_named(columns, kept->name), column_to_json(&column)) < 0
               ? error_no_memory(err)
               : 0;
}

static int alter_table(const struct change *change, const struct table *table, json_t *document,
                       struct error *err)
{
    int index = table_find_column(table, change->item);
    const struct column *kept = index < 0 ? NULL : &table->columns.items[index];
    struct column wanted = {0};

    if (change->kind == DROP_COLUMN)
        return kept ? drop_column(kept, document, err) : 0;
    if (sql_parse_type(change->type, &wanted, err) < 0)
        return -1;
    if (change->kind == MODIFY_COLUMN)
        return kept ? modify_column(kept, &wanted, document, err)
                    : table_need_column(table, change->item, err);
    if (kept)
        return same_type(kept, &wanted) ? 0 : error_set(err, "it exists, with another type");
    return add_column(&wanted, change->item, document, err);
}

static int edit(const struct change *change, const struct relation *target, json_t *document,
                struct error *err)
{
    const struct table *base = &target->base->table;
    json_t *view = target == target->base ? NULL : get_named(document, "views", target->table.name);

    switch (change->kind) {
    case CREATE_INDEX:
    case CREATE_VIEW:
        return create_part(change, base, document, err);
    case DROP_INDEX:
        remove_named(document, "indexes", change->item);
        return 0;
    case DROP_VIEW:
        remove_named(document, "views", target->table.name);
        return 0;
    case SET_RULES:
        return set_rules(change, view ? view : document, view ? RULE_OF_VIEW : RULE_OF_TABLE, err);
    default:
        return view ? alter_view(change, base, view, err)
                    : alter_table(change, base, document, err);
    }
}

int change_apply(const struct change *change, const struct relation *target,
                 const struct caller *creator, json_t **document, struct error *err)
{
    bool drops =
        change->kind == DROP_TABLE || change->kind == DROP_INDEX || change->kind == DROP_VIEW;

    *document = NULL;
    if (!target && change->kind != CREATE_TABLE)
        return drops ? 0
                     : error_set(err, "no such %s: %s", change->of_view ? "view" : "table",
                                 change->target);
    if (target && change->kind != SET_RULES && change->of_view != (target != target->base))
        return error_set(err, "%s is a %s", target->table.full_name,
                         change->of_view ? "table, not a view" : "view, not a table");
    if (change->kind == DROP_TABLE)
        return 0;
    if (target && !(*document = json_deep_copy(target->definition->document)))
        return error_no_memory(err);
    return change->kind == CREATE_TABLE ? create_table(change, target, creator, document, err)
                                        : edit(change, target, *document, err);
}
