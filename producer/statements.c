#include "producer/statements.h"

#include "common/base/number.h"
#include "common/sql/insert.h"
#include "common/table/sieve.h"
#include "common/table/timestamp.h"

/* So that a statement always fits one frame, with those before it. */
enum { MAX_STATEMENT_ROWS = 40000 };

/* Setting one up costs more than a single INSERT does, so each thread keeps its last, if small. */
enum { MAX_KEPT_ROWS = 2048, MAX_KEPT_BYTES = 128 * KIB };
static pthread_key_t inserter_key;

struct inserter {
    struct publishing *publishing;
    const struct caller *caller;
    int64_t latest_retention;
    const char *vdb;
    struct insert insert;
    struct publication *publication; /* of the rows in the builder */
    struct stamp stamp;
    struct builder builder;
    const struct relation *relation; /* whose columns the builder has */
    ARRAY(size_t) ends;              /* the builder's rows after each whole statement */
    size_t *stored;
};

/* Stores the first `rows` of the frame. */
static int store_leading(struct publication *publication, struct frame *frame, size_t rows,
                         struct error *err)
{
    uint8_t chosen[FRAME_MAX_ROWS];

    memset(chosen, 1, rows);
    memset(chosen + rows, 0, frame->rows - rows);

    struct frame *leading =
        rows < frame->rows ? frame_select(frame, chosen, err) : frame_share(frame);
    int status = leading ? publication_store(publication, leading, err) : -1;
    frame_release(leading);
    return status;
}

/* Stores the whole statements in the builder, up to one with a row that is not admitted. */
static int flush(struct inserter *self, struct error *err)
{
    struct publication *publication = self->publication;
    size_t waiting = self->ends.count, good = 0;

    self->ends.count = 0;
    if (!waiting)
        return 0;
    publication->own.table = publication->relation->table.full_name;

    struct frame *frame = builder_finish(&self->builder, publication->own, COMPRESSION_FAST, err);
    if (!frame)
        return -1;

    int64_t admitted = publication_count_admitted(publication, frame, err);
    while (good < waiting && (int64_t)self->ends.items[good] <= admitted)
        good++;
    if (good && store_leading(publication, frame, self->ends.items[good - 1], err) < 0)
        good = 0;
    publication->own.sequence += frame->rows;
    frame_release(frame);
    *self->stored += good;
    return good == waiting ? 0 : -1;
}

static int turn_to_table(struct inserter *self, struct error *err)
{
    /* Looking it up may give a publication another definition, which the waiting rows lack. */
    if (flush(self, err) < 0)
        return -1;
    if (!(self->publication =
              publication_find(self->publishing, *self->insert.vdb ? self->insert.vdb : self->vdb,
                               self->insert.name, err)))
        return -1;
    self->stamp = publication_stamp(self->publication, self->caller, self->latest_retention);
    if (self->relation == self->publication->relation)
        return 0;
    builder_free(&self->builder);
    relation_release(self->relation);
    self->relation = relation_share(self->publication->relation);
    return builder_add_table(&self->builder, &self->relation->table, true, err);
}

static int add_row(struct inserter *self, struct error *err)
{
    struct value *metadata = &self->insert.row.items[table_metadata_index(self->insert.table, 0)];

    if (!metadata[METADATA_TIMESTAMP].type)
        metadata[METADATA_TIMESTAMP] = value_timestamp(self->stamp.timestamp);
    metadata[METADATA_LRT] =
        value_timestamp(metadata[METADATA_TIMESTAMP].integer + self->stamp.latest_retention);
    metadata[METADATA_SERVER] = value_text(self->stamp.server);
    metadata[METADATA_CLIENT] = value_text(self->stamp.client);
    return builder_add_row(&self->builder, self->insert.row.items, err);
}

static int read_head(struct inserter *self, const char *sql, struct error *err)
{
    struct insert *insert = &self->insert;
    char vdb[sizeof insert->vdb], name[sizeof insert->name];

    memcpy(vdb, insert->vdb, sizeof vdb);
    memcpy(name, insert->name, sizeof name);

    int known = insert_begin(insert, sql, err);
    if (known)
        return known;
    if ((!self->publication || strcmp(vdb, insert->vdb) != 0 || strcmp(name, insert->name) != 0) &&
        turn_to_table(self, err) < 0)
        return -1;
    return insert_read_columns(insert, &self->publication->relation->table, err);
}

static int read_statement(struct inserter *self, const char *sql, struct error *err)
{
    int more = 1;

    if (strnlen(sql, SQL_MAX_SIZE + 1) > SQL_MAX_SIZE)
        return error_set(err, "a statement may be at most %zu MB long", SQL_MAX_SIZE / MIB);
    if (read_head(self, sql, err) < 0)
        return -1;
    for (size_t rows = 0; more; rows++) {
        if (rows == MAX_STATEMENT_ROWS)
            return error_set(err, "a statement may have at most %d rows", MAX_STATEMENT_ROWS);
        if ((more = insert_read_row(&self->insert, err)) < 0 || add_row(self, err) < 0)
            return -1;
    }
    return ARRAY_PUSH(self->ends, self->builder.rows) ? 0 : error_no_memory(err);
}

static void free_inserter(void *kept)
{
    struct inserter *self = kept;

    insert_free(&self->insert);
    builder_free(&self->builder);
    relation_release(self->relation);
    free(self->ends.items);
    free(self);
}

__attribute__((constructor)) static void create_key(void)
{
    pthread_key_create(&inserter_key, free_inserter);
}

static int insert_all(struct inserter *self, struct statements statements, struct error *err)
{
    int status = 0;

    for (size_t i = 0; status == 0 && i < statements.count; i++) {
        if (read_statement(self, statements.texts[i], err) < 0)
            status = sql_locate(statements.texts[i], err);
        /* An earlier statement's failure takes the place of this one's. */
        if ((status < 0 || i + 1 == statements.count || builder_full(&self->builder)) &&
            flush(self, err) < 0)
            status = -1;
    }
    if (status < 0 && statements.preceding + statements.count > 1)
        error_add_context(err, "statement %zu", statements.preceding + *self->stored + 1);
    return status;
}

int statements_insert(struct publishing *publishing, const struct caller *caller,
                      struct statements statements, size_t *stored, struct error *err)
{
    struct inserter *self = pthread_getspecific(inserter_key);

    *stored = 0;
    if (!self && !(self = calloc(1, sizeof *self)))
        return error_no_memory(err);
    self->publishing = publishing;
    self->caller = caller;
    self->latest_retention = statements.latest_retention;
    self->vdb = statements.vdb;
    self->publication = NULL;
    self->stored = stored;
    insert_forget(&self->insert);

    int status = insert_all(self, statements, err);
    bool keep = status == 0 && self->builder.capacity <= MAX_KEPT_ROWS &&
                self->builder.out.capacity <= MAX_KEPT_BYTES;
    if (pthread_setspecific(inserter_key, keep ? self : NULL) || !keep)
        free_inserter(self);
    return status;
}
