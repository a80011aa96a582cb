/* Takes the records of a file, and publishes those whose values fit exactly. */
#pragma once

#include "cli/session.h"

struct importer {
    const char *path;
    struct publisher *publisher;
    struct outlet *outlet;
    struct table table;
    bool shows_progress;
    ARRAY(const struct column *) columns; /* of a record */
    struct value *row;
    char (*scratch)[VALUE_SPELLING_SIZE];
    bool row_is_bad;
    bool has_timestamps; /* the rows that wait to be sent */
    size_t line;         /* where the record starts */
    size_t stored, refused, last_stored_line, last_built_line;
};

/* Publishes the whole file, whichever of the two formats it has. */
int importer_read(struct importer *self, FILE *file, struct error *err);

/* Adds a column to the records, before the first. */
int importer_add_column(struct importer *self, const char *name, struct error *err);

/* Sets one value of the record from its spelling, which must last until the record ends. */
void importer_set(struct importer *self, size_t column, const char *text);
/* Reports the record, which is then not stored. `column` may be NULL. */
void importer_refuse(struct importer *self, const char *column, const char *why);
/* Values that were not set are NULL. A failure ends the import. */
int importer_end_record(struct importer *self, struct error *err);
int importer_flush(struct importer *self, struct error *err);

/* The two readers. `first` is the file's first line that is not blank, and has been read. */
int import_csv(struct importer *importer, FILE *file, const char *first, bool has_mark,
               struct error *err);
int import_json(struct importer *importer, FILE *file, const char *first, struct error *err);
