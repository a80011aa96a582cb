#include "grm/merge/user_tables.h"

#include "common/table/builder.h"
#include "grm/merge/stored.h"
#include "grm/tables/user_table.h"

#include <stdio.h>
#include <strings.h>

/* Fills a zeroed table, which stays without columns unless the definition is one of `name`. */
static void parse_if_named(const char *definition, const char *name, struct table *table)
{
    if (user_table_parse(definition, table, &(struct error){0}) < 0 ||
        strcasecmp(table->name, name) != 0)
        table_free(table);
}

static int join(struct table *table, const struct table *part, struct error *err)
{
    if (part->columns.count && !table->columns.count) {
        memcpy(table->name, part->name, sizeof table->name);
        snprintf(table->full_name, sizeof table->full_name, "grm.%s", part->name);
        for (size_t i = 0; i < USER_COMMON_COLUMNS; i++)
            if (table_add_column(table, &grm_table(TABLE_UserEvent)->columns.items[i], err) < 0)
                return -1;
    }
    for (size_t i = 0; i < part->columns.count; i++) {
        const struct column *column = &part->columns.items[i];
        int index = table_find_column(table, column->name);

        if (index < 0 && table_add_column(table, column, err) < 0)
            return -1;
        if (index >= 0 && column->type > table->columns.items[index].type)
            table->columns.items[index] = *column;
    }
    return 0;
}

int user_tables_find(struct trace *trace, const char *name, struct table *table, struct error *err)
{
    MAP_EACH (const struct name *, definition, &trace->user_definitions) {
        struct table part = {0};

        parse_if_named((*definition)->text, name, &part);

        int status = join(table, &part, err);
        table_free(&part);
        if (status < 0)
            return -1;
    }
    return table->columns.count > 0;
}

struct user_cursor {
    struct cursor cursor;
    struct trace *trace;
    const struct table *table;
    struct cursor *stored;
    struct batch batch;
    struct builder builder;
    struct value row[TABLE_MAX_COLUMNS];
    char scratch[TABLE_MAX_COLUMNS][VALUE_SPELLING_SIZE];
};

/* Finds the column of UserEvent for each of the table's; 0 for none. */
static void find_slots(struct user_cursor *self, const struct table *part, size_t *slots)
{
    for (size_t i = USER_COMMON_COLUMNS; i < self->table->columns.count; i++) {
        const struct column *column = &self->table->columns.items[i];
        int position = table_find_column(part, column->name);
        enum value_type type = position < 0 ? VALUE_NULL : part->columns.items[position].type;

        slots[i] = type && type <= column->type ? user_table_slot((size_t)position, type) : 0;
        if (type > column->type)
            trace_warn(self->trace,
                       "%s.%s has got %s since this query began, which it shows as NULL",
                       part->name, column->name, value_type_name(type));
    }
}

static int add_row(struct user_cursor *self, const size_t *slots, size_t row, struct error *err)
{
    for (size_t i = 0; i < self->table->columns.count; i++) {
        enum value_type type = self->table->columns.items[i].type;
        struct value value = i < USER_COMMON_COLUMNS ? batch_value(&self->batch, i, row)
                             : slots[i]              ? batch_value(&self->batch, slots[i], row)
                                                     : value_null();

        self->row[i] = !value.type || value.type == type ? value
                       : type == VALUE_REAL ? value_real((double)value.integer)
                                            : value_text(value_spell(value, self->scratch[i]));
    }
    return builder_add_row(&self->builder, self->row, err);
}

/* Rows keep their order, so each of the frame's definitions is read first. */
static int add_rows(struct user_cursor *self, struct error *err)
{
    const struct vector *definitions = batch_vector(&self->batch, UserEvent_Definition);
    size_t width = self->table->columns.count;
    size_t *slots = calloc(definitions->texts.count + 1, width * sizeof *slots);
    int status = slots ? 0 : error_no_memory(err);

    for (size_t code = 0; status == 0 && code < definitions->texts.count; code++) {
        struct table part = {0};

        parse_if_named(definitions->texts.items[code], self->table->name, &part);
        find_slots(self, &part, slots + code * width);
        slots[code * width] = part.columns.count; /* the first column needs no slot */
        table_free(&part);
    }
    for (size_t row = 0; status == 0 && row < self->batch.rows; row++)
        if (definitions->present[row] && slots[(size_t)definitions->words[row] * width])
            status = add_row(self, slots + (size_t)definitions->words[row] * width, row, err);
    free(slots);
    return status;
}

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *err)
{
    struct user_cursor *self = (struct user_cursor *)cursor;

    while (!self->builder.rows) {
        int status = self->stored->next(self->stored, frame, err);

        if (status <= 0)
            return status;

        bool failed = batch_load(&self->batch, *frame, grm_table(TABLE_UserEvent), err) < 0 ||
                      batch_decode_all(&self->batch, err) < 0 || add_rows(self, err) < 0;
        frame_release(*frame);
        if (failed && trace_pass_over(self->trace, err) < 0)
            return -1;
    }
    *frame =
        builder_finish(&self->builder, (struct frame_label){.table = ""}, COMPRESSION_NONE, err);
    return *frame ? 1 : -1;
}

static void clean_up(struct cursor *cursor)
{
    struct user_cursor *self = (struct user_cursor *)cursor;

    cursor_close(self->stored);
    batch_free(&self->batch);
    builder_free(&self->builder);
}

struct cursor *user_tables_open(struct trace *trace, const struct table *table, struct error *err)
{
    struct user_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (!self)
        return NULL;
    self->cursor.clean_up = clean_up;
    self->trace = trace;
    self->table = table;
    if ((self->stored = stored_open(trace, TABLE_UserEvent, err)) &&
        builder_add_table(&self->builder, table, false, err) == 0)
        return &self->cursor;
    cursor_close(&self->cursor);
    return NULL;
}
