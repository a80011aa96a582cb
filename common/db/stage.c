#include "common/db/stage.h"

#include "common/sql/arithmetic.h"
#include "common/sql/split.h"

#include <stdio.h>

/* With more, grouping them again in SQLite gains little over leaving all of it to SQLite. */
enum { MAX_REGROUPED = 2000000 };

static bool can_compute(const char *text, const struct table *table)
{
    struct formula *formula = sql_parse_formula(text, table);
    bool can = formula;

    formula_free(formula);
    return can;
}

static bool add_computed(struct table *table, const char *name, enum value_type type)
{
    struct column column = column_computed(name, type);

    return table_add_column(table, &column, &(struct error){0}) == 0;
}

static bool add_key(struct stage *self, const struct split *split, const struct split_key *key)
{
    const struct table *from = split->clauses->table;
    const char *text = split->texts.data + key->text;
    struct formula *formula = key->unit ? sql_timestamp_floor((size_t)key->column, key->unit)
                                        : sql_parse_formula(text, from);

    if (!formula)
        return false;
    buffer_printf(&self->work, "%s%s", self->summary.key_count ? ", " : "group by ", text);
    self->summary.keys[self->summary.key_count++] = formula;
    if (key->column < 0)
        return add_computed(&self->table, key->name, formula->type);

    struct column column = from->columns.items[key->column];
    column.metadata = false;
    return table_add_column(&self->table, &column, &(struct error){0}) == 0;
}

/* Aggregates of one operand share the work on it. */
static bool add_aggregate(struct stage *self, const struct split *split, size_t index)
{
    const struct split_value *value = &split->values[index];
    const char *text = split->texts.data + value->text;
    struct summary *summary = &self->summary;
    size_t twin = 0;

    while (strcmp(split->texts.data + split->values[twin].text, text) != 0)
        twin++;
    if (twin == index && !(summary->operands[summary->operand_count++] =
                               sql_parse_formula(text, split->clauses->table)))
        return false;

    size_t operand = twin == index ? summary->operand_count - 1 : summary->aggregates[twin].operand;
    enum value_type type = summary->operands[operand]->type;
    summary->aggregates[summary->aggregate_count++] =
        (struct summary_aggregate){value->kind, operand};
    buffer_append_text(&self->work, index ? ", " : summary->key_count ? "; " : "");
    split_append_value(split, value, &self->work);
    return (type == VALUE_INTEGER || type == VALUE_REAL || value->kind < AGGREGATE_SUM ||
            value->kind > AGGREGATE_AVG) &&
           add_computed(&self->table, value->name, summary_type(summary, index));
}

bool stage_plan_summary(struct stage *self, const struct clauses *clauses, bool regroups)
{
    struct split split = {clauses, self->table.name, regroups, .can_compute = can_compute};
    bool is_planned = sql_split(&split);

    for (size_t i = 0; is_planned && i < split.key_count; i++)
        is_planned = add_key(self, &split, &split.keys[i]);
    for (size_t i = 0; is_planned && i < split.value_count; i++)
        is_planned = add_aggregate(self, &split, i);
    self->summary.max_groups = regroups ? MAX_REGROUPED : 0;
    buffer_append_text(&self->rest, buffer_text(&split.rest));
    split_free(&split);
    return is_planned;
}

static bool accept_count(struct token *token, size_t *count)
{
    struct value number;

    if (token->kind != TOKEN_NUMBER || !token_read_short_number(*token, false, &number) ||
        number.type != VALUE_INTEGER || number.integer > MAX_RANKED_ROWS)
        return false;
    *count += (size_t)number.integer;
    *token = token_after(*token);
    return true;
}

/* A constant is left to SQLite, which may take it for an item's number. */
static bool add_term(struct stage *self, const struct clauses *clauses, struct token *token)
{
    struct span span = clauses_resolve(clauses, span_take(token, ", ASC DESC NULLS LIMIT"), true);
    struct ranking_term term = {.descends = token_is(*token, "DESC")};
    struct buffer text = {0};
    bool has_name = false;

    token_accept(token, "ASC DESC");

    bool places_nulls = token_accept(token, "NULLS");
    term.nulls_first = places_nulls ? token_is(*token, "FIRST") : !term.descends;
    SPAN_EACH (each, span)
        has_name |= each.kind == TOKEN_WORD || each.kind == TOKEN_QUOTED;
    clauses_append_plain(clauses, span, &text);
    if (has_name && (!places_nulls || token_accept(token, "FIRST LAST")) &&
        self->ranking.term_count < MAX_RANKING_TERMS &&
        (term.formula = sql_parse_formula(buffer_text(&text), clauses->table)))
        self->ranking.terms[self->ranking.term_count++] = term;
    buffer_free(&text);
    return term.formula;
}

/* Only the columns that the items name are decoded. */
static bool add_item_columns(struct stage *self, const struct clauses *clauses, struct span items)
{
    const struct table *from = clauses->table;
    bool is_used[TABLE_MAX_COLUMNS + METADATA_COUNT] = {0}, has_all = span_has(items, "**");
    char name[TABLE_MAX_NAME + 1];

    SPAN_EACH (token, items)
        if (token_accept_name(&(struct token){token.kind, token.text, token.size}, name) &&
            table_find_column(from, name) >= 0)
            is_used[table_find_column(from, name)] = true;
    for (size_t i = 0; i < from->columns.count; i++)
        if ((is_used[i] || has_all || (clauses->has_star && !from->columns.items[i].metadata)) &&
            !ARRAY_PUSH(self->table.columns, from->columns.items[i]))
            return false;
    return self->table.columns.count;
}

bool stage_plan_ranking(struct stage *self, const struct clauses *clauses)
{
    const struct item *last = &clauses->items[clauses->item_count - 1];
    struct token token = clauses->limit.first, from = last->alias.kind
                                                          ? token_after(last->alias)
                                                          : token_at(last->expression.end);
    struct span items = {clauses->all.first, from.text};

    if (clauses->is_distinct || clauses->has_aggregates || !span_is_empty(clauses->group) ||
        !span_is_empty(clauses->having) || span_is_empty(clauses->order) ||
        !accept_count(&token, &self->ranking.limit))
        return false;

    bool has_offset = token_accept(&token, "OFFSET ,");
    if ((has_offset && !accept_count(&token, &self->ranking.limit)) ||
        token.text != clauses->limit.end || !self->ranking.limit)
        return false;
    token = clauses->order.first;
    do {
        if (!add_term(self, clauses, &token))
            return false;
    } while (token_accept(&token, ","));
    buffer_append(&self->rest, items.first.text, (size_t)(items.end - items.first.text));
    clauses_append_from(clauses, self->table.name, &self->rest);
    buffer_append_text(&self->rest, has_offset ? "LIMIT " : "");
    span_append(&self->rest, has_offset ? clauses->limit : (struct span){0});
    buffer_printf(&self->work, "keep the first %zu by ", self->ranking.limit);
    span_append(&self->work, clauses->order);
    return token.text == clauses->order.end && add_item_columns(self, clauses, items);
}

void stage_couple(struct stage *summary, struct stage *ranking)
{
    struct ranking *own = &ranking->ranking;

    summary->summary.any_order = own->term_count + summary->summary.key_count <= MAX_RANKING_TERMS;
    for (size_t k = 0; summary->summary.any_order && k < summary->summary.key_count; k++) {
        struct formula *key = malloc(sizeof *key);

        if (!(summary->summary.any_order = key))
            return;
        *key = (struct formula){FORMULA_COLUMN, summary->table.columns.items[k].type, .column = k};
        own->terms[own->term_count++] = (struct ranking_term){key, .nulls_first = true};
    }
}

int stage_run(struct stage *self, struct error *err)
{
    frame_list *result = &self->result.frames;
    int status = self->ranking.term_count
                     ? ranking_run(&self->ranking, &self->input, &self->table, result, err)
                     : summary_run(&self->summary, &self->input, &self->table, result, err);

    return status > 0 && frames_charge(result, 0, err) < 0 ? -1 : status;
}

void stage_clear(struct stage *self)
{
    summary_free(&self->summary);
    ranking_free(&self->ranking);
    frame_list_free(&self->result.frames);
    buffer_free(&self->rest);
    buffer_free(&self->work);
    free(self->table.columns.items);
    memset(&self->table.columns, 0, sizeof self->table.columns);
    self->summary = (struct summary){0};
    self->ranking = (struct ranking){0};
}
