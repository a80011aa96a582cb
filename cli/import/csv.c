/* CSV with a header row. An empty field is NULL, unless it is quoted. */
#include "common/format/csv.h"
#include "cli/import/importer.h"
#include "common/base/number.h"

#include <csv.h>

struct reader {
    struct importer *importer;
    struct error *err;
    struct buffer texts;  /* of the record's fields */
    ARRAY(size_t) starts; /* SIZE_MAX for NULL */
    size_t lines;         /* that the record's fields have inside them */
    bool like_ours;       /* so a row of empty fields is one of NULLs, not a spreadsheet's gap */
    bool has_zero_byte, after_return, failed;
};

static int is_never_blank(unsigned char byte)
{
    (void)byte;
    return 0;
}

static void on_field(void *data, size_t size, void *context)
{
    struct reader *self = context;
    const char *text = data;

    self->texts.failed |= !ARRAY_PUSH(self->starts, text ? self->texts.size : SIZE_MAX);
    if (!text)
        return;
    for (const char *at = text; *(at = strchrnul(at, '\n')) || at < text + size; at++) {
        self->lines += *at == '\n';
        self->has_zero_byte |= !*at;
    }
    buffer_append(&self->texts, text, size + 1);
}

static char *field(const struct reader *self, size_t index)
{
    return self->starts.items[index] == SIZE_MAX ? NULL
                                                 : self->texts.data + self->starts.items[index];
}

static int take_heading(struct reader *self)
{
    struct importer *importer = self->importer;

    while (self->starts.count && !field(self, self->starts.count - 1))
        self->starts.count--;
    for (size_t i = 0; i < self->starts.count; i++) {
        char *name = field(self, i) ? field(self, i) + strspn(field(self, i), " \t") : "";

        for (char *end = name + strlen(name); end > name && strchr(" \t", end[-1]);)
            *--end = '\0';
        if (importer_add_column(importer, name, self->err) < 0)
            return error_prefix(self->err, "%s, line %zu, must name columns of %s", importer->path,
                                importer->line, importer->table.name);
    }
    for (size_t i = 0; i < importer->columns.count; i++)
        self->like_ours &= !importer->columns.items[i]->not_null;
    return 0;
}

static int take_row(struct reader *self)
{
    struct importer *importer = self->importer;
    size_t width = importer->columns.count, count = self->starts.count;

    if (!self->texts.size && !(self->like_ours && MAX(count, 1) == width))
        return 0;
    if (width > 1 && count == 1 && !self->texts.data[strspn(self->texts.data, " \t")])
        return 0;
    while (count > width && !field(self, count - 1))
        count--;
    if (self->has_zero_byte) {
        importer_refuse(importer, NULL, "it has a zero byte");
    } else if (count && count != width) {
        char why[100];

        snprintf(why, sizeof why, "it has %zu fields, and the heading has %zu", count, width);
        importer_refuse(importer, NULL, why);
    } else {
        for (size_t i = 0; i < count; i++)
            if (field(self, i))
                importer_set(importer, i, csv_unguard(field(self, i)));
    }
    return importer_end_record(importer, self->err);
}

/* It is called for both bytes of a CRLF. */
static void on_record(int terminator, void *context)
{
    struct reader *self = context;
    bool same_line_end = self->after_return && terminator == '\n' && !self->starts.count;

    self->after_return = terminator == '\r';
    if (self->failed || same_line_end)
        return;
    self->failed = buffer_check(&self->texts, self->err) < 0 ||
                   (self->importer->columns.count ? take_row(self) : take_heading(self)) < 0;
    self->importer->line += !self->failed + self->lines;
    self->starts.count = self->texts.size = self->lines = 0;
    self->has_zero_byte = false;
}

int import_csv(struct importer *importer, FILE *file, const char *first, bool has_mark,
               struct error *err)
{
    bool names_delimiter = !strncmp(first, "sep=", 4) && first[4]; /* as Excel may */
    const char *found = names_delimiter ? first + 4 : strpbrk(first, ",;\t");
    unsigned char delimiter = found ? (unsigned char)*found : ',';
    struct reader self = {importer, err,
                          .like_ours = delimiter == ',' && !has_mark && !strchr(first, '\r')};
    struct csv_parser parser;
    char block[64 * KIB];
    const char *data = names_delimiter ? "\n" : first;

    csv_init(&parser,
             CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);
    csv_set_space_func(&parser, is_never_blank);
    csv_set_blk_size(&parser, sizeof block);

    bool sound = true;
    for (size_t size = strlen(data); size && sound && !self.failed;
         data = block, size = fread(block, 1, sizeof block, file))
        sound = csv_parse(&parser, data, size, on_field, on_record, &self) == size &&
                csv_get_buffer_size(&parser) <= VALUE_MAX_TEXT;
    if (!self.failed && (!sound || csv_fini(&parser, on_field, on_record, &self)))
        self.failed =
            importer_flush(importer, err) < 0 ||
            error_set(err, "%s, line %zu: a quotation mark is out of place or never closed",
                      importer->path, importer->line);
    csv_free(&parser);
    buffer_free(&self.texts);
    free(self.starts.items);
    return -self.failed;
}
