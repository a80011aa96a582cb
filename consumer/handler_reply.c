#include "consumer/handler_reply.h"

#include "common/base/number.h"
#include "common/base/xml.h"
#include "common/sql/token.h"

#include <strings.h>

/* JDBC's numbers. A type that R-GMA 6 lacks may also go by the one that old clients are told. */
static bool type_has_code(enum sql_type type, const char *text)
{
    static const int codes[SQL_TYPE_COUNT][2] = {
        [SQL_TEXT] = {12, -1},      [SQL_VARCHAR] = {12, 12}, [SQL_CHAR] = {1, 1},
        [SQL_INTEGER] = {4, 4},     [SQL_BIGINT] = {4, -5},   [SQL_REAL] = {7, 7},
        [SQL_DOUBLE] = {8, 8},      [SQL_DATE] = {91, 91},    [SQL_TIME] = {92, 92},
        [SQL_TIMESTAMP] = {93, 93},
    };
    int64_t code;

    return number_parse(text, codes[type][1], codes[type][1], &code) ||
           number_parse(text, codes[type][0], codes[type][0], &code);
}

static bool selects(const struct scan *scan, size_t column)
{
    for (size_t i = 0; i < scan->outputs.count; i++)
        if (scan->outputs.items[i] == column)
            return true;
    return false;
}

struct reading {
    const struct scan *scan;
    const struct column *columns[FRAME_MAX_COLUMNS]; /* in the handler's order */
    struct builder builder;
};

static int read_metadata(struct reading *reading, const struct xml *set, struct error *err)
{
    const struct xml *metadata = xml_next(set->children, "metadata");
    const struct scan *scan = reading->scan;
    size_t count = 0;

    for (const struct xml *name = metadata ? xml_next(metadata->children, "name") : NULL; name;
         name = xml_next(name->next, "name")) {
        int index = table_find_column(scan->table, xml_text(name));

        if (index < 0 || !selects(scan, (size_t)index) || count == scan->outputs.count)
            return error_set(err, "the query did not ask for the column %s", xml_text(name));

        const struct column *column = reading->columns[count++] =
            &scan->table->columns.items[index];
        if (!type_has_code(column->sql_type, xml_text(xml_next(name, "type"))))
            return error_set(err, "column %s is not given as %s", column->name,
                             sql_type_name(column->sql_type));
        if (builder_add_column(&reading->builder, column_stored_name(column), column->type, err) <
            0)
            return -1;
    }
    return count == scan->outputs.count
               ? 0
               : error_set(err, "there are %zu columns, not %zu", count, scan->outputs.count);
}

static int read_cell(const struct column *column, const struct xml *cell, struct value *value,
                     char *scratch, struct error *err)
{
    struct token token = token_at(xml_text(cell));
    struct buffer text = {0};
    struct value number;

    *value = strcasecmp(xml_attribute(cell, "isNull"), "true") ? value_text(xml_text(cell))
                                                               : value_null();
    if (value->type && (column->type == VALUE_INTEGER || column->type == VALUE_REAL) &&
        token.kind != TOKEN_STRING && token_accept_literal(&token, &number, &text) &&
        token.kind == TOKEN_END)
        *value = number;
    buffer_free(&text);
    return value->type || !column->metadata ? column_convert(column, value, scratch, err) : 0;
}

static int read_row(struct reading *reading, const struct xml *row, struct error *err)
{
    struct value values[FRAME_MAX_COLUMNS];
    char scratch[FRAME_MAX_COLUMNS][VALUE_SPELLING_SIZE];
    size_t count = 0, wanted = reading->builder.columns.count;

    XML_EACH (cell, row, "col") {
        if (count < wanted &&
            read_cell(reading->columns[count], cell, &values[count], scratch[count], err) < 0)
            return -1;
        count++;
    }
    return count == wanted ? builder_add_row(&reading->builder, values, err)
                           : error_set(err, "a row has %zu columns, not %zu", count, wanted);
}

static struct frame *read_rows(const struct xml *set, const struct scan *scan, struct error *err)
{
    struct reading reading = {.scan = scan};
    int status = read_metadata(&reading, set, err);

    XML_EACH (row, set, "row")
        if (status == 0)
            status = read_row(&reading, row, err);

    struct frame *frame = status < 0
                              ? NULL
                              : builder_finish(&reading.builder, (struct frame_label){.table = ""},
                                               COMPRESSION_NONE, err);
    builder_free(&reading.builder);
    return frame;
}

static void read_response(const struct xml *root, const struct scan *scan,
                          struct handler_chunk *chunk)
{
    const struct xml *set = xml_next(root->children, "XMLResultSet"),
                     *exception = xml_next(root->children, "XMLException");

    if (!set) {
        chunk->last = true;
        error_set(&chunk->warning, "The handler failed: %s",
                  exception ? xml_text(xml_next(exception->children, "message"))
                            : "it sent no result set");
        return;
    }
    chunk->last = !strcasecmp(xml_attribute(set, "endOfResults"), "true");
    error_set(&chunk->warning, "%s", xml_text(xml_next(set->children, "message")));
    if (xml_next(set->children, "row") && !(chunk->rows = read_rows(set, scan, &chunk->warning)))
        error_add_context(&chunk->warning,
                          "Some tuples omitted. The handler's reply does not suit the query");
}

int handler_reply_parse(const char *bytes, size_t size, const struct scan *scan,
                        struct handler_chunk *chunk, struct error *err)
{
    struct xml *document = xml_parse(bytes, size, err);

    *chunk = (struct handler_chunk){0};
    if (!document)
        return -1;
    read_response(document, scan, chunk);
    xml_free(document);
    return 0;
}
