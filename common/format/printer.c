#include "common/format/printer.h"

#include <strings.h>
#include <unistd.h>

const struct format *format_named(const char *name)
{
    static const struct format *const formats[] = {&grid_format, &csv_format, &json_format};

    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (!strcasecmp(formats[i]->name, name))
            return formats[i];
    return NULL;
}

static int flush(struct printer *printer, struct error *err)
{
    if (printer->text.failed || printer->cell.failed)
        return error_no_memory(err);
    if (printer->text.size)
        fwrite(printer->text.data, 1, printer->text.size, printer->out);
    buffer_clear(&printer->text);
    return fflush(printer->out) || ferror(printer->out)
               ? error_system(err, "cannot write the result")
               : 0;
}

int printer_add(struct printer *printer, struct frame *frame, struct error *err)
{
    if (batch_load(&printer->batch, frame, NULL, err) < 0 ||
        batch_decode_all(&printer->batch, err) < 0)
        return -1;
    if (!printer->started) {
        printer->started = true;
        printer->terminal = isatty(fileno(printer->out));
        if (printer->format->heading)
            printer->format->heading(printer);
    }
    if (frame->rows)
        printer->format->rows(printer);
    return flush(printer, err);
}

int printer_finish(struct printer *printer, struct error *err)
{
    if (printer->started && printer->format->finish)
        printer->format->finish(printer);

    int status = flush(printer, err);
    batch_free(&printer->batch);
    buffer_free(&printer->text);
    buffer_free(&printer->cell);
    free(printer->widths.items);
    return status;
}
