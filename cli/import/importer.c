#include "cli/import/importer.h"

#include "cli/interrupt.h"
#include "cli/output.h"
#include "common/base/text.h"
#include "common/sql/exact.h"

int importer_add_column(struct importer *self, const char *name, struct error *err)
{
    bool given[TABLE_MAX_COLUMNS + METADATA_COUNT] = {0};
    int index = table_need_column(&self->table, name, err);

    for (size_t i = 0; i < self->columns.count; i++)
        given[self->columns.items[i] - self->table.columns.items] = true;
    if (index < 0 || table_check_given(&self->table, (size_t)index, given, err) < 0)
        return -1;

    const struct column *column = &self->table.columns.items[index];
    return ARRAY_PUSH(self->columns, column)
               ? builder_add_column(&self->outlet->builder, column->name, column->type, err)
               : error_no_memory(err);
}

void importer_refuse(struct importer *self, const char *column, const char *why)
{
    if (self->shows_progress)
        fputs("\r\033[K", stderr);
    complain("%s, line %zu%s%s: %s", self->path, self->line, column ? ", column " : "",
             column ? column : "", why);
    self->row_is_bad = true;
}

void importer_set(struct importer *self, size_t column, const char *text)
{
    struct error err;

    if (column_read_exactly(self->columns.items[column], text, &self->row[column],
                            self->scratch[column], &err) < 0)
        importer_refuse(self, self->columns.items[column]->name, err.message);
}

/* The server stamps either all of a frame's rows or none. */
static int add_row(struct importer *self, struct error *err)
{
    bool has_timestamp = false;

    for (size_t i = 0; i < self->columns.count; i++)
        has_timestamp |= self->columns.items[i]->metadata && self->row[i].type;
    if (has_timestamp != self->has_timestamps && importer_flush(self, err) < 0)
        return -1;
    self->has_timestamps = has_timestamp;
    return builder_add_row(&self->outlet->builder, self->row, err);
}

int importer_end_record(struct importer *self, struct error *err)
{
    struct builder *builder = &self->outlet->builder;

    for (size_t i = 0; i < self->columns.count && !self->row_is_bad; i++)
        if (!self->row[i].type && self->columns.items[i]->not_null &&
            !self->columns.items[i]->metadata)
            importer_refuse(self, self->columns.items[i]->name, "it needs a value");

    int status = self->row_is_bad ? 0 : add_row(self, err);
    self->refused += self->row_is_bad;
    self->last_built_line = self->line;
    self->row_is_bad = false;
    memset(self->row, 0, self->columns.count * sizeof *self->row);
    return status == 0 && builder_full(builder) ? importer_flush(self, err) : status;
}

int importer_flush(struct importer *self, struct error *err)
{
    size_t rows = self->outlet->builder.rows;

    if (interrupt_pending())
        return error_set(err, "interrupted");
    if (publisher_seal(self->publisher, self->outlet, COMPRESSION_FAST, err) < 0 ||
        publisher_send(self->publisher, err) < 0)
        return -1;
    self->stored += rows;
    self->last_stored_line = self->last_built_line;
    if (self->shows_progress)
        fprintf(stderr, "\r%zu rows", self->stored);
    return 0;
}

int importer_read(struct importer *self, FILE *file, struct error *err)
{
    char *line = NULL;
    const char *first = "";
    size_t capacity = 0;
    bool has_mark = false;
    int status = 0;

    for (ssize_t size; status == 0 && !first[strspn(first, " \t\r\n,;")]; self->line++) {
        if ((size = getline(&line, &capacity, file)) < 0)
            status = ferror(file) ? error_system(err, "cannot read %s", self->path) : 1;
        else if (strlen(line) < (size_t)size)
            status =
                error_set(err, "%s has zero bytes, as UTF-16 does; save it as UTF-8", self->path);
        else
            has_mark |= (first = text_after_mark(line)) != line;
    }
    if (status == 0)
        status = strchr("{[", first[strspn(first, " \t")])
                     ? import_json(self, file, first, err)
                     : import_csv(self, file, first, has_mark, err);
    free(line);
    if (status == 0 && ferror(file))
        return error_system(err, "cannot read %s", self->path);
    return status ? -(status < 0) : importer_flush(self, err);
}
