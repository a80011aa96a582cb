/* CSV with a header row. An empty field is NULL, unless it is quoted. While one block of the file
 * is parsed, another thread takes the records of the one before. */
#include "common/format/csv.h"
#include "cli/import/importer.h"
#include "common/base/number.h"

#include <csv.h>

struct record {
    size_t field_count;
    size_t lines; /* that its fields have inside them */
    bool has_text, has_zero_byte;
};

struct block {
    struct buffer texts;
    ARRAY(size_t) starts; /* of each field; SIZE_MAX for NULL */
    ARRAY(struct record) records;
};

/* The parser has the first part, and the other thread the second. */
struct reader {
    struct block parsed;
    struct record record;
    bool after_return;

    alignas(128) struct block taken; /* on a cache line of its own */
    struct importer *importer;
    struct error *err;
    const size_t *starts; /* of the record's fields */
    bool like_ours;       /* so a row of empty fields is one of NULLs, not a spreadsheet's gap */
    bool failed;
};

static int is_never_blank(unsigned char)
{
    return 0;
}

static void on_field(void *data, size_t size, void *context)
{
    struct reader *self = context;
    struct block *block = &self->parsed;
    const char *text = data;

    block->texts.failed |= !ARRAY_PUSH(block->starts, text ? block->texts.size : SIZE_MAX);
    self->record.field_count++;
    if (!text)
        return;
    for (const char *at = text; *(at = strchrnul(at, '\n')) || at < text + size; at++) {
        self->record.lines += *at == '\n';
        self->record.has_zero_byte |= !*at;
    }
    self->record.has_text = true;
    buffer_append(&block->texts, text, size + 1);
}

/* It is called for both bytes of a CRLF. */
static void on_record(int terminator, void *context)
{
    struct reader *self = context;

    if (!self->after_return || terminator != '\n' || self->record.field_count)
        self->parsed.texts.failed |= !ARRAY_PUSH(self->parsed.records, self->record);
    self->after_return = terminator == '\r';
    self->record = (struct record){0};
}

static char *field(const struct reader *self, size_t index)
{
    char *texts = self->taken.texts.data;

    return self->starts[index] == SIZE_MAX || !texts ? NULL : texts + self->starts[index];
}

static int take_heading(struct reader *self, size_t count)
{
    struct importer *importer = self->importer;

    while (count && !field(self, count - 1))
        count--;
    for (size_t i = 0; i < count; i++) {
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

static int take_row(struct reader *self, struct record record)
{
    struct importer *importer = self->importer;
    size_t width = importer->columns.count, count = record.field_count;

    if (!record.has_text && !(self->like_ours && MAX(count, 1) == width))
        return 0;
    if (width > 1 && count == 1 && !field(self, 0)[strspn(field(self, 0), " \t")])
        return 0;
    while (count > width && !field(self, count - 1))
        count--;
    if (record.has_zero_byte) {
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

static void *take_block(void *context)
{
    struct reader *self = context;
    struct block *block = &self->taken;

    self->failed = buffer_check(&block->texts, self->err) < 0;
    self->starts = block->starts.items;
    for (size_t i = 0; i < block->records.count && !self->failed; i++) {
        struct record record = block->records.items[i];

        self->failed = (self->importer->columns.count ? take_row(self, record)
                                                      : take_heading(self, record.field_count)) < 0;
        self->importer->line += 1 + record.lines;
        if (record.field_count)
            self->starts += record.field_count;
    }
    return NULL;
}

/* The fields of a record that is not whole yet stay with the parser. */
static void swap_blocks(struct reader *self)
{
    struct block whole = self->parsed, *next = &self->parsed;

    *next = self->taken;
    self->taken = whole;
    next->texts.size = next->starts.count = next->records.count = 0;
    self->starts = whole.starts.items;
    for (size_t i = whole.starts.count - self->record.field_count;
         !whole.texts.failed && i < whole.starts.count; i++) {
        const char *text = field(self, i);

        next->texts.failed |= !ARRAY_PUSH(next->starts, text ? next->texts.size : SIZE_MAX);
        if (text)
            buffer_append(&next->texts, text, strlen(text) + 1);
    }
}

static void free_block(struct block *block)
{
    buffer_free(&block->texts);
    free(block->starts.items);
    free(block->records.items);
}

/* False for a stray quotation mark. */
static bool read_blocks(struct reader *self, struct csv_parser *parser, const char *first,
                        FILE *file)
{
    static char bytes[MIB];
    bool sound =
        csv_parse(parser, first, strlen(first), on_field, on_record, self) == strlen(first);

    for (size_t size = 1; sound && size && !self->failed;) {
        pthread_t taker;

        swap_blocks(self);

        bool apart = !pthread_create(&taker, NULL, take_block, self);
        size = fread(bytes, 1, sizeof bytes, file);
        sound = size ? csv_parse(parser, bytes, size, on_field, on_record, self) == size &&
                           csv_get_buffer_size(parser) <= VALUE_MAX_TEXT
                     : !csv_fini(parser, on_field, on_record, self);
        if (apart)
            pthread_join(taker, NULL);
        else
            take_block(self);
    }
    if (!self->failed) {
        swap_blocks(self);
        take_block(self);
    }
    return sound;
}

int import_csv(struct importer *importer, FILE *file, const char *first, bool has_mark,
               struct error *err)
{
    bool names_delimiter = !strncmp(first, "sep=", 4) && first[4]; /* as Excel may */
    const char *found = names_delimiter ? first + 4 : strpbrk(first, ",;\t");
    unsigned char delimiter = found ? (unsigned char)*found : ',';
    struct reader self = {.importer = importer,
                          .err = err,
                          .like_ours = delimiter == ',' && !has_mark && !strchr(first, '\r')};
    struct csv_parser parser;

    csv_init(&parser,
             CSV_STRICT | CSV_STRICT_FINI | CSV_APPEND_NULL | CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
    csv_set_delim(&parser, delimiter);
    csv_set_space_func(&parser, is_never_blank);
    csv_set_blk_size(&parser, 64 * KIB);
    if (!read_blocks(&self, &parser, names_delimiter ? "\n" : first, file) && !self.failed)
        self.failed =
            importer_flush(importer, err) < 0 ||
            error_set(err, "%s, line %zu: a quotation mark is out of place or never closed",
                      importer->path, importer->line);
    csv_free(&parser);
    free_block(&self.parsed);
    free_block(&self.taken);
    return -self.failed;
}
