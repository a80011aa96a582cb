#include "cli/output.h"

#include "common/base/text.h"

#include <poll.h>
#include <stdarg.h>
#include <unistd.h>

static void print_line(FILE *out, const char *format, va_list args)
{
    struct buffer line = {0};
    char *text;

    if (vasprintf(&text, format, args) < 0)
        return;
    text_append_printable(&line, text);
    fprintf(out, "%s\n", buffer_text(&line));
    fflush(out);
    buffer_free(&line);
    free(text);
}

void say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_line(stdout, format, args);
    va_end(args);
}

void complain(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    print_line(stderr, format, args);
    va_end(args);
}

static int print_built(struct printer *printer, struct builder *builder, struct error *err)
{
    struct frame *frame =
        builder_finish(builder, (struct frame_label){.table = ""}, COMPRESSION_NONE, err);
    int status = frame ? printer_add(printer, frame, err) : -1;

    frame_release(frame);
    return status;
}

static int print_cells(struct printer printer, const char *const *headings,
                       const char *const *cells, size_t rows, struct error *err)
{
    struct value values[TABLE_MAX_COLUMNS];
    struct builder builder = {0};
    struct error later;
    int status = 0;

    for (; status == 0 && *headings; headings++)
        status = builder_add_column(&builder, *headings, VALUE_TEXT, err);
    for (size_t row = 0; status == 0 && row < rows; row++) {
        for (size_t i = 0; i < builder.columns.count; i++)
            values[i] = value_text(*cells++);
        if ((status = builder_add_row(&builder, values, err)) == 0 && builder_full(&builder))
            status = print_built(&printer, &builder, err);
    }
    if (status == 0)
        status = print_built(&printer, &builder, err);
    builder_free(&builder);
    return printer_finish(&printer, status < 0 ? &later : err) < 0 ? -1 : status;
}

int output_cells(const struct session *session, const char *const *headings,
                 const char *const *cells, size_t rows, struct error *err)
{
    return print_cells((struct printer){session->format, .out = stdout}, headings, cells, rows,
                       err);
}

int output_pairs(const char *const *cells, size_t rows, struct error *err)
{
    return print_cells((struct printer){&grid_format, stdout, .headless = true},
                       (const char *[]){"a", "b", NULL}, cells, rows, err);
}

bool output_is_closed(void)
{
    struct pollfd out = {STDOUT_FILENO, 0, 0};

    return poll(&out, 1, 0) > 0 && out.revents & (POLLERR | POLLHUP);
}
