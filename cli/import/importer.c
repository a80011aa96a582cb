#include "cli/import/importer.h"

#include "cli/interrupt.h"
#include "cli/output.h"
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

int importer_end_record(struct importer *self, struct error *err)
{
    struct builder *builder = &self->outlet->builder;

    for (size_t i = 0; i < self->columns.count && !self->row_is_bad; i++)
        if (!self->row[i].type && self->columns.items[i]->not_null &&
            !self->columns.items[i]->metadata)
            importer_refuse(self, self->columns.items[i]->name, "it needs a value");

    int status = self->row_is_bad ? 0 : builder_add_row(builder, self->row, err);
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
