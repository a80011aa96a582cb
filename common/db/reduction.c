#include "common/db/reduction.h"

#include "common/sql/arithmetic.h"

#include <stdio.h>
#include <strings.h>

/* A guess, for the order of a join. */
enum { RESULT_ROWS = 1000, MAX_SELECTS_TRIED = 4 * MAX_STAGES };

static const struct table *find_table(struct catalog *catalog, const char *vdb, const char *name)
{
    struct reduction *self = (struct reduction *)catalog;

    for (size_t i = 0; !vdb && i < self->stage_count; i++)
        if (!strcasecmp(self->stages[i]->table.name, name))
            return &self->stages[i]->table;
    return self->outer->find(self->outer, vdb, name);
}

static struct source *open_table(struct catalog *catalog, const struct table *table,
                                 const struct condition *where, struct error *err)
{
    struct reduction *self = (struct reduction *)catalog;

    for (size_t i = 0; i < self->stage_count; i++)
        if (table == &self->stages[i]->table)
            return &self->stages[i]->result.source;
    return self->outer->open(self->outer, table, where, err);
}

static void pass_warning(struct catalog *catalog, const char *warning)
{
    struct catalog *outer = ((struct reduction *)catalog)->outer;

    outer->warn(outer, warning);
}

static void free_stage(struct stage *stage)
{
    stage_clear(stage);
    criteria_free(&stage->input.where);
    free(stage);
}

/* SQLite also takes a string for a table's name. */
static bool names(struct token token, const struct table *table)
{
    char name[TABLE_MAX_NAME + 1];

    token.kind = token.kind == TOKEN_STRING ? TOKEN_QUOTED : token.kind;
    return token_accept_name(&token, name) && !strcasecmp(name, table->name) &&
           !token_is_symbol(token, '.');
}

/* A statement sees one snapshot of a table, so no condition may narrow one that it names twice. */
static bool is_named_once(const char *sql, const struct table *table)
{
    struct token previous = {0};
    size_t count = 0;

    for (struct token token = token_at(sql); token.kind != TOKEN_END;
         previous = token, token = token_after(token))
        count += token_is(previous, "FROM JOIN IN , ( .") && names(token, table);
    return count == 1;
}

/* WITH may give a table's name another meaning. */
static bool may_be_hidden(const char *sql, const struct table *table)
{
    struct token previous = {0};
    bool after_with = false;

    for (struct token token = token_at(sql); token.kind != TOKEN_END;
         previous = token, token = token_after(token)) {
        after_with |= token_is(token, "WITH");
        if (after_with && token_is(previous, "WITH RECURSIVE ,") &&
            token_is(token_after(token), "AS (") && names(token, table))
            return true;
    }
    return false;
}

static bool plan_work(struct stage *stage, const struct clauses *clauses, bool only_ranks)
{
    if (stage_plan_ranking(stage, clauses))
        return true;
    for (int regroups = 0; !only_ranks && regroups < 2; regroups++)
        if (stage_clear(stage), stage_plan_summary(stage, clauses, regroups))
            return true;
    return false;
}

/* Returns 1 after adding a stage for this SELECT of `sql`, 0 if it needs none, or -1. */
static int add_stage(struct reduction *self, const char *sql, const struct clauses *clauses,
                     bool only_ranks, struct error *err)
{
    struct stage *stage = calloc(1, sizeof *stage);
    struct buffer where = {0};

    if (!stage)
        return error_no_memory(err);
    snprintf(stage->table.name, sizeof stage->table.name, "RgmaScan%zu", self->stage_count + 1);
    clauses_append_plain(clauses, clauses->where, &where);

    struct input *input = &stage->input;
    bool is_planned = sql_parse_criteria(buffer_text(&where), clauses->table, &input->where) &&
                      !where.failed && self->stage_count < MAX_STAGES &&
                      plan_work(stage, clauses, only_ranks) && !stage->rest.failed;
    const struct condition *narrowing = input->where.condition && is_named_once(sql, clauses->table)
                                            ? input->where.condition
                                            : NULL;
    bool failed = (is_planned || narrowing) &&
                  !(input->source = open_table(&self->catalog, clauses->table, narrowing, err));

    if (is_planned && !failed) {
        buffer_trim(&stage->work);
        buffer_printf(&stage->work, "%s%s", where.size ? "; where " : "", buffer_text(&where));
        input->catalog = &self->catalog;
        frame_source_init(&stage->result, &stage->table);
        stage->result.source.rows = RESULT_ROWS;
        self->stages[self->stage_count++] = stage;
    } else {
        free_stage(stage);
    }
    buffer_free(&where);
    return failed ? -1 : is_planned;
}

/* The rest of a summary may be a ranking of its groups. */
static int reduce_select(struct reduction *self, const char *sql, const struct clauses *clauses,
                         struct error *err)
{
    int status = may_be_hidden(sql, clauses->table) ? 0 : add_stage(self, sql, clauses, false, err);
    struct clauses further;

    if (status <= 0)
        return status;

    struct stage *first = self->stages[self->stage_count - 1];
    const char *rest = buffer_text(&first->rest);
    if (!first->ranking.term_count && !span_is_empty(clauses->limit) &&
        clauses_read(&further, token_at(rest), false, &self->catalog) &&
        (status = add_stage(self, rest, &further, true, err)) > 0)
        stage_couple(first, self->stages[self->stage_count - 1]);
    buffer_printf(&self->rest, "%s ", buffer_text(&self->stages[self->stage_count - 1]->rest));
    return status < 0 ? -1 : 1;
}

int reduction_plan(struct reduction *self, const char *sql, struct catalog *catalog,
                   struct error *err)
{
    struct token previous = {0};
    const char *copied = sql;
    struct clauses clauses;
    int tries = 0;

    self->catalog =
        (struct catalog){find_table, open_table, pass_warning, .cancelled = catalog->cancelled};
    self->outer = catalog;
    for (struct token token = token_at(sql); token.kind != TOKEN_END;
         previous = token, token = token_after(token)) {
        if (!token_is(token, "SELECT") || ++tries > MAX_SELECTS_TRIED ||
            !clauses_read(&clauses, token, token_is(previous, "UNION ALL INTERSECT EXCEPT"),
                          catalog))
            continue;
        buffer_append(&self->rest, copied, (size_t)(token.text - copied));
        copied = token.text;

        int status = reduce_select(self, sql, &clauses, err);
        if (status < 0)
            return -1;
        if (status > 0) {
            copied = clauses.all.end;
            self->is_partial |= previous.kind != TOKEN_END;
        }
    }
    buffer_append_text(&self->rest, copied);
    buffer_text(&self->rest);
    return self->stage_count && !self->rest.failed;
}

int reduction_run(struct reduction *self, struct error *err)
{
    int status = 1;

    for (size_t i = 0; status > 0 && i < self->stage_count; i++)
        status = stage_run(self->stages[i], err);
    return status;
}

void reduction_free(struct reduction *self)
{
    while (self->stage_count)
        free_stage(self->stages[--self->stage_count]);
    buffer_free(&self->rest);
    *self = (struct reduction){0};
}
