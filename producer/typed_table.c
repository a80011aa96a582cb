#include "producer/typed_table.h"

#include "common/base/number.h"
#include "common/base/text.h"
#include "common/db/postgres.h"
#include "common/sql/quote.h"
#include "common/table/timestamp.h"

#include <ctype.h>
#include <endian.h>
#include <stdio.h>

/* PostgreSQL counts from the year 2000. */
#define EPOCH_2000 (946684800 * TIMESTAMP_SECOND)
#define DAY (86400 * TIMESTAMP_SECOND)
#define CHUNK_SIZE (64 * KIB)

static const char *type_of(const struct column *column)
{
    static const char *const types[] = {"", "bigint", "double precision", "text", "timestamptz"};

    return column->sql_type == SQL_DATE   ? "date"
           : column->sql_type == SQL_TIME ? "time"
                                          : types[column->type];
}

/* In lower case, so that psql's users need no quotes. */
static void append_name(struct buffer *out, const struct column *column)
{
    size_t start = out->size;

    sql_append_quoted(out, '"', column_stored_name(column));
    for (size_t i = start; i < out->size; i++)
        out->data[i] = (char)tolower((unsigned char)out->data[i]);
}

static int append_text(void *out, const struct cell *row, struct error *)
{
    buffer_append_text(out, row[0].value.text);
    return 0;
}

int typed_table_prepare(struct archive archive, const struct table *table, struct error *err)
{
    struct buffer sql = {0};

    buffer_append_text(&sql, "ALTER TABLE ");

    int status = database_query(archive.database, "SELECT make_typed_table(?, ?)",
                                CELLS(INTEGER_CELL(archive.id), TEXT_CELL(table->full_name)),
                                append_text, &sql, err);
    for (size_t i = 0; i < table->columns.count; i++) {
        buffer_printf(&sql, "%s ADD COLUMN IF NOT EXISTS ", i ? "," : "");
        append_name(&sql, &table->columns.items[i]);
        buffer_printf(&sql, " %s", type_of(&table->columns.items[i]));
    }
    buffer_text(&sql);
    status = status < 0 || buffer_check(&sql, err) < 0
                 ? -1
                 : database_run(archive.database, sql.data, NULL, err);
    buffer_free(&sql);
    return status;
}

struct copy {
    const struct table *table;
    const struct archived_frame *frames;
    size_t count, begun;
    struct batch batch;
    size_t row;
};

static void put_word(struct buffer *out, uint64_t word, uint32_t size)
{
    char *room = buffer_reserve(out, sizeof size + sizeof word);

    if (!room)
        return;
    memcpy(room, &(uint32_t){htobe32(size)}, sizeof size);
    memcpy(room + sizeof size, &(uint64_t){htobe64(word << (64 - 8 * size))}, sizeof word);
    out->size += sizeof size + size;
}

/* PostgreSQL would refuse the whole frame for one byte that is not UTF-8. */
static void put_text(struct buffer *out, const char *text)
{
    size_t start = out->size, size = 0;
    unsigned char bits = 0;

    for (; text[size]; size++)
        bits |= (unsigned char)text[size];
    buffer_append(out, &(uint32_t){0}, sizeof(uint32_t));
    if (bits < 0x80)
        buffer_append(out, text, size);
    else
        text_append_utf8(out, text);
    if (!out->failed)
        memcpy(out->data + start,
               &(uint32_t){htobe32((uint32_t)(out->size - start - sizeof(uint32_t)))},
               sizeof(uint32_t));
}

static void put_day_or_time(struct buffer *out, const struct column *column, const char *text)
{
    char whole[TIMESTAMP_SPELLING_SIZE];
    int64_t time = EPOCH_2000;

    snprintf(whole, sizeof whole, column->sql_type == SQL_DATE ? "%.20s" : "2000-01-01 %.20s",
             text);
    timestamp_parse(whole, &time);
    if (column->sql_type == SQL_DATE)
        put_word(out, (uint64_t)((time - EPOCH_2000) / DAY), sizeof(int32_t));
    else
        put_word(out, (uint64_t)(time - EPOCH_2000), sizeof time);
}

static void put_value(struct buffer *out, const struct column *column, struct value value)
{
    if (value.type == VALUE_NULL)
        buffer_append(out, &(int32_t){-1}, sizeof(int32_t));
    else if (value.type != VALUE_TEXT) /* a real's bits are the integer's */
        put_word(out, (uint64_t)value.integer - (value.type == VALUE_TIMESTAMP ? EPOCH_2000 : 0),
                 sizeof value.integer);
    else if (column->sql_type == SQL_DATE || column->sql_type == SQL_TIME)
        put_day_or_time(out, column, value.text);
    else
        put_text(out, value.text);
}

static int fill(void *context, struct buffer *out, struct error *err)
{
    static const char head[19] = "PGCOPY\n\377\r\n";
    struct copy *copy = context;
    size_t columns = copy->table->columns.count;

    if (!copy->begun)
        buffer_append(out, head, sizeof head);
    if (copy->row == copy->batch.rows && copy->begun == copy->count) {
        buffer_append(out, &(int16_t){-1}, sizeof(int16_t));
        return 0;
    }
    if (copy->row == copy->batch.rows) {
        copy->row = 0;
        if (batch_load(&copy->batch, copy->frames[copy->begun++].frame, copy->table, err) < 0 ||
            batch_decode_all(&copy->batch, err) < 0)
            return -1;
    }
    for (; copy->row < copy->batch.rows && out->size < CHUNK_SIZE; copy->row++) {
        buffer_append(out, &(uint16_t){htobe16((uint16_t)(columns + 1))}, sizeof(uint16_t));
        put_word(out, (uint64_t)copy->frames[copy->begun - 1].serial, sizeof(int64_t));
        for (size_t i = 0; i < columns; i++)
            put_value(out, &copy->table->columns.items[i], batch_value(&copy->batch, i, copy->row));
    }
    return 1;
}

int typed_table_add(struct archive archive, const struct table *table,
                    const struct archived_frame *frames, size_t count, struct error *err)
{
    struct copy copy = {table, frames, .count = count};
    struct buffer sql = {0};

    buffer_append_text(&sql, "COPY ");

    bool failed = database_query(archive.database, "SELECT typed_table FROM archive WHERE id = ?",
                                 CELLS(INTEGER_CELL(archive.id)), append_text, &sql, err) < 0;
    buffer_append_text(&sql, " (rgmaserial");
    for (size_t i = 0; i < table->columns.count; i++) {
        buffer_append_text(&sql, ", ");
        append_name(&sql, &table->columns.items[i]);
    }
    buffer_append_text(&sql, ") FROM STDIN (FORMAT binary)");
    buffer_text(&sql);
    failed = failed || buffer_check(&sql, err) < 0 ||
             postgres_copy(archive.database, sql.data, fill, &copy, err) < 0;
    batch_free(&copy.batch);
    buffer_free(&sql);
    return -failed;
}
