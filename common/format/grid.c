/* R-GMA's grid. It stays open from frame to frame, and starts again when a value is too wide. */
#include "common/format/printer.h"

#include "common/base/text.h"

/* Leaves the text in printer->cell, and returns its width. */
static size_t show(struct printer *printer, const char *text)
{
    printer->cell.size = 0;
    return text_append_printable(&printer->cell, text ? text : "NULL");
}

static size_t show_value(struct printer *printer, size_t column, size_t row)
{
    char scratch[VALUE_SPELLING_SIZE];

    return show(printer, value_spell(batch_value(&printer->batch, column, row), scratch));
}

static void repeat(struct buffer *out, char character, size_t count)
{
    char *room = buffer_reserve(out, count);

    if (room) {
        memset(room, character, count);
        out->size += count;
    }
}

static void put_cell(struct printer *printer, size_t column, size_t width)
{
    buffer_append_text(&printer->text, "| ");
    buffer_append(&printer->text, printer->cell.data, printer->cell.size);
    repeat(&printer->text, ' ', printer->widths.items[column] - width + 1);
    if (column + 1 == printer->widths.count)
        buffer_append_text(&printer->text, "|\n");
}

static void put_rule(struct printer *printer)
{
    for (size_t i = 0; i < printer->widths.count; i++) {
        buffer_append_text(&printer->text, "+ ");
        repeat(&printer->text, '-', printer->widths.items[i]);
        buffer_append_text(&printer->text, i + 1 == printer->widths.count ? " +\n" : " ");
    }
}

static size_t widest(struct printer *printer, size_t column)
{
    size_t most = show(printer, printer->batch.frame->columns[column].name);

    for (size_t row = 0; row < printer->batch.rows; row++) {
        size_t width = show_value(printer, column, row);

        most = width > most ? width : most;
    }
    return most;
}

/* Closes the open grid if these rows do not fit it. Returns whether a new one is needed. */
static bool widen(struct printer *printer)
{
    bool closed = !printer->widths.count;

    for (size_t i = 0; i < printer->batch.slots.count; i++) {
        size_t width = widest(printer, i);

        if (width <= printer->widths.items[i])
            continue;
        if (!closed)
            put_rule(printer);
        closed = true;
        printer->widths.items[i] = width;
    }
    printer->widths.count = printer->batch.slots.count;
    return closed;
}

static void put_rows(struct printer *printer)
{
    size_t columns = printer->batch.slots.count;

    if (!ARRAY_RESERVE(printer->widths, columns)) {
        printer->text.failed = true;
        return;
    }
    if (widen(printer)) {
        put_rule(printer);
        for (size_t i = 0; !printer->headless && i < columns; i++)
            put_cell(printer, i, show(printer, printer->batch.frame->columns[i].name));
        if (!printer->headless)
            put_rule(printer);
    }
    for (size_t row = 0; row < printer->batch.rows; row++)
        for (size_t i = 0; i < columns; i++)
            put_cell(printer, i, show_value(printer, i, row));
}

const struct format grid_format = {"grid", NULL, put_rows, put_rule};
