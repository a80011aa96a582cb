#include "grm/monitor/user_rows.h"

#include "common/base/log.h"
#include "grm/tables/user_table.h"

#include <grmtrace.h>

/* One table's name and columns, with one list of types. */
struct row_shape {
    uint64_t types;
    bool known, refused;
    size_t count;
    enum value_type column_types[ROW_MAX_VALUES];
    struct memo code;
    char definition[USER_DEFINITION_SIZE];
};

static void describe(struct row_shape *shape, const struct point *point, uint64_t types)
{
    static const enum value_type value_types[] = {[GRMTRACE_INTEGER] = VALUE_INTEGER,
                                                  [GRMTRACE_REAL] = VALUE_REAL,
                                                  [GRMTRACE_TEXT] = VALUE_TEXT};
    struct error err;

    shape->known = true;
    shape->types = types;
    for (; shape->count < ROW_MAX_VALUES && types % (1 << ROW_TYPE_BITS); types >>= ROW_TYPE_BITS)
        shape->column_types[shape->count++] = value_types[types % (1 << ROW_TYPE_BITS)];
    shape->refused = user_table_define(point->name ? point->name : "", shape->column_types,
                                       shape->count, shape->definition, &err) < 0;
    if (shape->refused)
        log_line("the rows of \"%.200s\"%s%s are not recorded: %s", point->name ? point->name : "",
                 point->site ? " at " : "", point->site ? point->site : "", err.message);
}

static struct row_shape *shape_of(struct output *output, struct point *point, uint64_t types)
{
    if (point->shape && point->shape->types == types)
        return point->shape;

    uint64_t key[] = {(uintptr_t)point, types};
    if (!(point->shape = map_obtain(&output->shapes, key, sizeof key, sizeof *point->shape)))
        output_fail_for_memory(output);
    else if (!point->shape->known)
        describe(point->shape, point, types);
    return point->shape;
}

static void put_text(struct output *output, struct builder *rows, size_t column, const char *text)
{
    int64_t code = builder_code(rows, column, text, &output->failure);

    output->failed |= code < 0;
    builder_put(&rows->columns.items[column], rows->rows, code);
}

/* A value that is past the record's end is NULL, like all after it. */
static bool put_values(struct output *output, struct builder *rows, const struct row_shape *shape,
                       const volatile uint64_t *at, const uint64_t *end)
{
    for (size_t i = 0; i < shape->count; i++) {
        size_t column = user_table_slot(i, shape->column_types[i]);
        char text[ROW_MAX_TEXT + 1];

        if (at >= end)
            return false;

        union {
            uint64_t size;
            int64_t integer;
            double real;
        } word = {*at++};
        if (shape->column_types[i] == VALUE_INTEGER) {
            builder_put(&rows->columns.items[column], rows->rows, word.integer);
        } else if (shape->column_types[i] == VALUE_REAL) {
            if (!__builtin_isnan(word.real))
                builder_put(&rows->columns.items[column], rows->rows, word_from_real(word.real));
        } else if (word.size) {
            if (word.size > sizeof text || word.size > (size_t)(end - at) * sizeof *at)
                return false;
            *(char *)mempcpy(text, (const void *)at, word.size - 1) = '\0';
            put_text(output, rows, column, text);
            at += howmany(word.size, sizeof *at);
        }
    }
    return true;
}

bool user_rows_add(struct thread *thread, struct point *point, const void *record, size_t size)
{
    const struct process *process = thread->process;
    struct output *output = process->output;
    struct builder *rows = &output->courier->builders[TABLE_UserEvent];
    struct builder_column *columns = rows->columns.items;
    const struct row_record *head = record;
    struct row_shape *shape = shape_of(output, point, head->types);

    if (!shape || shape->refused ||
        (output->failed |= builder_reserve(rows, rows->rows + 1, &output->failure) < 0))
        return true;
    if (shape->code.frame != output->user_frame) {
        shape->code = (struct memo){
            output->user_frame,
            (int32_t)builder_code(rows, UserEvent_Definition, shape->definition, &output->failure)};
        output->failed |= shape->code.value < 0;
    }
    builder_put(&columns[UserEvent_Definition], rows->rows, shape->code.value);
    builder_put(&columns[UserEvent_Process], rows->rows, process->number);
    builder_put(&columns[UserEvent_Thread], rows->rows, thread->number);
    builder_put(&columns[UserEvent_TimeNs], rows->rows, thread->time);
    if (process->rank != RECORD_NONE)
        builder_put(&columns[UserEvent_Rank], rows->rows, process->rank);

    bool sound = put_values(output, rows, shape, (const uint64_t *)(head + 1),
                            (const uint64_t *)record + size / sizeof(uint64_t));
    rows->rows++;
    thread->process->has_news = true;
    if (builder_full(rows))
        output_seal(output, TABLE_UserEvent);
    return sound;
}
