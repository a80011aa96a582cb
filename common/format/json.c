/* One object a line. Integers keep all their digits. */
#include "common/format/json.h"

#include "common/base/text.h"
#include "common/format/printer.h"

enum { PAGE_SIZE = 256 << 10 };

json_t *json_from_text(const char *text)
{
    struct buffer clean = {0};

    if (!text)
        return json_null();
    text_append_utf8(&clean, text);

    json_t *json = clean.failed ? NULL : json_string(buffer_text(&clean));
    buffer_free(&clean);
    return json;
}

static int append_piece(const char *piece, size_t size, void *out)
{
    buffer_append(out, piece, size);
    return 0;
}

void json_append(struct buffer *out, json_t *json, size_t flags)
{
    if (json_dump_callback(json, append_piece, out, flags | JSON_COMPACT | JSON_ENCODE_ANY) < 0)
        out->failed = true;
    json_decref(json);
}

static void append_string(struct buffer *out, const char *text, size_t flags)
{
    const char *end = text;

    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    if (*end) {
        json_append(out, json_from_text(text), flags);
        return;
    }
    buffer_append_byte(out, '"');
    buffer_append(out, text, (size_t)(end - text));
    buffer_append_byte(out, '"');
}

void json_append_text(struct buffer *out, const char *text)
{
    append_string(out, text, 0);
}

bool json_page_add(struct json_page *page, const struct batch *batch, size_t row)
{
    char scratch[VALUE_SPELLING_SIZE];

    if (page->out->size > PAGE_SIZE)
        return false;
    buffer_append_text(page->out, page->rows++ ? ",[" : "[[");
    for (size_t i = 0; i < batch->slots.count; i++) {
        const char *spelling = value_spell(batch_value(batch, i, row), scratch);

        if (spelling)
            append_string(page->out, spelling, 0);
        else
            buffer_append_text(page->out, "null");
        buffer_append_byte(page->out, i + 1 < batch->slots.count ? ',' : ']');
    }
    return true;
}

void json_page_end(struct json_page *page, bool ended, const char *warning)
{
    buffer_append_text(page->out, page->rows ? "]\n" : "[]\n");
    json_append(page->out,
                json_pack("{sI sb so}", "rows", (json_int_t)page->rows, "ended", ended, "warning",
                          json_from_text(warning)),
                0);
}

static void put_text(struct printer *printer, const char *text)
{
    append_string(&printer->text, text, printer->terminal ? JSON_ENSURE_ASCII : 0);
}

static void put_value(struct printer *printer, struct value value)
{
    char scratch[VALUE_SPELLING_SIZE];
    const char *spelling = value_spell(value, scratch);

    if (value.type == VALUE_TEXT || value.type == VALUE_TIMESTAMP)
        put_text(printer, spelling);
    else
        buffer_append_text(&printer->text, spelling ? spelling : "null");
}

static void put_rows(struct printer *printer)
{
    for (size_t row = 0; row < printer->batch.rows; row++) {
        for (size_t i = 0; i < printer->batch.slots.count; i++) {
            buffer_append_byte(&printer->text, i ? ',' : '{');
            put_text(printer, printer->batch.frame->columns[i].name);
            buffer_append_byte(&printer->text, ':');
            put_value(printer, batch_value(&printer->batch, i, row));
        }
        buffer_append_text(&printer->text, "}\n");
    }
}

const struct format json_format = {"json", NULL, put_rows, NULL};
