/* RFC 4180, with a header row. NULL is an empty field, and the empty string is "". */
#include "common/format/csv.h"

#include "common/base/text.h"
#include "common/format/printer.h"
#include "common/sql/quote.h"

/* A spreadsheet runs a cell that starts with one of these, unless it is just a number. */
static bool spreadsheet_would_run(const char *text)
{
    char *end;

    if (*text == '+' || *text == '-') {
        strtod_l(text, &end, text_locale());
        return text[1] && (*end || text[strspn(text, "+-.0123456789eE")]);
    }
    return *text == '=' || *text == '@' || *text == '\t' || *text == '\r';
}

/* Text that looks guarded already is guarded again, or it would not read back the same. */
static bool needs_guard(const char *text)
{
    while (*text == '\'')
        text++;
    return spreadsheet_would_run(text);
}

const char *csv_unguard(const char *field)
{
    return field + (*field == '\'' && needs_guard(field));
}

static void put_text(struct printer *printer, const char *text)
{
    bool guarded = needs_guard(text);

    if (guarded || printer->terminal) {
        printer->cell.size = 0;
        buffer_append_text(&printer->cell, guarded ? "'" : "");
        if (printer->terminal)
            text_append_printable(&printer->cell, text);
        else
            buffer_append_text(&printer->cell, text);
        text = buffer_text(&printer->cell);
    }

    size_t plain = strcspn(text, ",\"\r\n;\t");
    if (!plain || text[plain])
        sql_append_quoted(&printer->text, '"', text);
    else
        buffer_append(&printer->text, text, plain);
}

static void end_field(struct printer *printer, size_t column)
{
    buffer_append_byte(&printer->text, column + 1 == printer->batch.slots.count ? '\n' : ',');
}

static void put_heading(struct printer *printer)
{
    for (size_t i = 0; i < printer->batch.slots.count; i++) {
        put_text(printer, printer->batch.frame->columns[i].name);
        end_field(printer, i);
    }
}

static void put_rows(struct printer *printer)
{
    for (size_t row = 0; row < printer->batch.rows; row++) {
        for (size_t i = 0; i < printer->batch.slots.count; i++) {
            struct value value = batch_value(&printer->batch, i, row);

            if (value.type == VALUE_TEXT)
                put_text(printer, value.text);
            else if (value.type != VALUE_NULL)
                value_append_number(&printer->text, value);
            end_field(printer, i);
        }
    }
}

const struct format csv_format = {"csv", put_heading, put_rows, NULL};
