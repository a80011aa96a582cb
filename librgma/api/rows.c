/* Typed rows, which are published as frames. */
#include "common/base/number.h"
#include "librgma/api/handle.h"
#include "librgma/definition.h"

/* Rows are sent when this much has gathered, so that a long call needs little memory. */
#define SEND_SIZE (256 * KIB)

static_assert(sizeof(RGMAValue) == sizeof(struct value) &&
                  (int)RGMAValueType_TIMESTAMP == VALUE_TIMESTAMP,
              "the two are alike");

static void forget_columns(struct outlet *outlet)
{
    table_free(&outlet->definition);
    builder_free(&outlet->builder);
}

static int learn_columns(const struct site *site, struct outlet *outlet, struct error *err)
{
    forget_columns(outlet);
    if (definition_fetch(site, outlet->table, &outlet->definition, NULL, err) == 0 &&
        builder_add_table(&outlet->builder, &outlet->definition, false, err) == 0)
        return 0;
    forget_columns(outlet);
    return -1;
}

static struct value value_of(const RGMAValue *given)
{
    if (given->type == RGMAValueType_REAL)
        return value_real(given->as.real);
    if (given->type == RGMAValueType_TEXT)
        return value_text(given->as.text);
    return (unsigned)given->type > RGMAValueType_TIMESTAMP
               ? value_null()
               : (struct value){(enum value_type)given->type, {given->as.integer}};
}

/* Returns how many of the values, from the first, suit the column; `err` says why the next does
 * not. */
static size_t add_cells(struct builder *builder, size_t index, const struct column *column,
                        const RGMAValue *given, size_t stride, size_t count, struct error *err)
{
    struct builder_column *cells = &builder->columns.items[index];
    char scratch[VALUE_SPELLING_SIZE];

    for (size_t row = 0; row < count; row++, given += stride) {
        struct value value = value_of(given);
        int64_t word;

        /* A text that the column already has is known to suit it. */
        if (value.type == VALUE_TEXT &&
            (word = dictionary_find(&cells->dictionary,
                                    dictionary_probe(&cells->dictionary, value.text))) >= 0) {
            builder_put(cells, builder->rows + row, word);
            continue;
        }
        if (!column_plainly_holds(column, value) &&
            column_convert(column, &value, scratch, err) < 0)
            return row;
        if (value.type == VALUE_TEXT && (word = builder_code(builder, index, value.text, err)) < 0)
            return row;
        if (value.type)
            builder_put(cells, builder->rows + row,
                        value.type == VALUE_TEXT ? word : value_word(value));
    }
    return count;
}

/* A column at a time is faster than a row at a time, for as many rows as stay in the cache. */
static int add_rows(struct outlet *outlet, const RGMAValue *given, size_t count, struct error *err)
{
    struct builder *builder = &outlet->builder;
    size_t width = builder->columns.count, good = count;

    if (builder_reserve(builder, builder->rows + count, err) < 0)
        return -1;
    for (size_t i = 0; i < width; i++)
        good = add_cells(builder, i, &outlet->definition.columns.items[i], given + i, width, good,
                         err);
    builder->rows += count;
    builder_truncate(builder, builder->rows - (count - good));
    return good < count ? -1 : 0;
}

/* Queues the rows up to one that does not suit the columns, and sends some on the way. After a
 * temporary failure to send, it only queues. */
static int queue_rows(struct publisher *publisher, struct outlet *outlet, size_t count,
                      const RGMAValue *given, struct error *err)
{
    struct builder *builder = &outlet->builder;
    size_t width = builder->columns.count, step = MAX(2048 / width, 1);
    bool sending = true;

    for (size_t done = 0; done < count; done += step) {
        size_t before = builder->rows;
        int status = add_rows(outlet, given + done * width, MIN(step, count - done), err);

        if (status < 0) {
            err->kind = ERROR_PERMANENT; /* since a temporary one promises that the rows are held */
            error_add_context(err, "row %zu", done + builder->rows - before + 1);
        }
        if (((status < 0 || done + step >= count || builder_full(builder)) &&
             publisher_seal(publisher, outlet, COMPRESSION_FAST, err) < 0) ||
            status < 0)
            return -1;
        if (sending && publisher->queued_bytes >= SEND_SIZE &&
            !(sending = publisher_send(publisher, err) == 0) && err->kind == ERROR_PERMANENT) {
            builder_discard(builder);
            publisher_discard(publisher);
            return -1;
        }
    }
    return 0;
}

static int insert_rows(struct publisher *publisher, const char *table, int rows, int columns,
                       const RGMAValue *values, struct error *err)
{
    struct outlet *outlet = table ? publisher_outlet(publisher, table) : NULL;
    struct error bad_row;

    if (!table || rows < 0 || columns < 1 || (rows && !values))
        return error_set(err, "the table or the rows are missing");
    if (!outlet)
        return error_set(err, "this producer has not declared %s", table);
    if (rows && (size_t)columns != outlet->builder.columns.count &&
        learn_columns(publisher->remote.site, outlet, err) < 0) {
        err->kind = ERROR_PERMANENT;
        return error_prefix(err, "cannot learn the columns of %s", table);
    }
    if (rows && (size_t)columns != outlet->builder.columns.count)
        return error_set(err, "table %s has %zu columns, not %d", table,
                         outlet->builder.columns.count, columns);

    int queued = rows ? queue_rows(publisher, outlet, (size_t)rows, values, &bad_row) : 0;
    int sent = publisher_send(publisher, err);
    if (sent < 0 && err->kind == ERROR_PERMANENT)
        publisher_discard(publisher);
    else if (queued < 0)
        sent = error_set(err, "%s", bad_row.message);
    if (sent < 0 && err->kind == ERROR_PERMANENT)
        forget_columns(outlet); /* the table may have changed */
    return sent;
}

void rows_prepare(struct publisher *publisher, struct outlet *outlet)
{
    if (!outlet->builder.columns.count)
        learn_columns(publisher->remote.site, outlet, &(struct error){0});
}

void RGMAPrimaryProducer_insertRows(RGMAPrimaryProducer *producer, const char *table, int numRows,
                                    int numColumns, const RGMAValue *values,
                                    RGMAException **exception)
{
    struct error err;

    if (!handle_enter(producer, exception))
        return;

    size_t before = producer->publisher.stored_rows;
    int status = insert_rows(&producer->publisher, table, numRows, numColumns, values, &err);
    int stored = (int)(producer->publisher.stored_rows - before);
    handle_leave(producer, status, &err, exception);
    exception_count(*exception, stored);
}
