#include "common/format/html.h"

#include "common/base/text.h"

static void put_cell(struct printer *printer, const char *tag, const char *text)
{
    buffer_printf(&printer->text, "<%s>", tag);
    text_append_markup(&printer->text, text ? text : "");
    buffer_printf(&printer->text, "</%s>", tag);
}

/* It has widths, as a grid does, once its table is open. */
static void put_rows(struct printer *printer)
{
    const struct batch *batch = &printer->batch;
    char scratch[VALUE_SPELLING_SIZE];

    if (!printer->widths.count) {
        printer->text.failed |= !ARRAY_PUSH(printer->widths, 0);
        buffer_append_text(&printer->text, "<table>\n<tr>");
        for (size_t i = 0; i < batch->slots.count; i++)
            put_cell(printer, "th", batch->frame->columns[i].name);
    }
    for (size_t row = 0; row < batch->rows; row++) {
        buffer_append_text(&printer->text, "\n<tr>");
        for (size_t i = 0; i < batch->slots.count; i++)
            put_cell(printer, "td", value_spell(batch_value(batch, i, row), scratch));
    }
}

static void finish(struct printer *printer)
{
    buffer_append_text(&printer->text, printer->widths.count ? "\n</table>\n" : "");
}

const struct format html_format = {"html", NULL, put_rows, finish};
