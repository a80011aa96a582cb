#include "consumer/aggregate.h"

#include "common/base/number.h"
#include "common/db/explanation.h"
#include "common/sql/split.h"

#include <stdio.h>
#include <strings.h>

#define PARTS_TABLE "RgmaParts"
/* With more, the rows themselves are hardly larger, and need not be in memory. */
#define MAX_PARTS_SIZE (256 * MIB)

static const struct table *find_parts(struct catalog *catalog, const char *vdb, const char *name)
{
    return !vdb && !strcasecmp(name, PARTS_TABLE) ? &((struct aggregate *)catalog)->table : NULL;
}

static struct source *open_parts(struct catalog *catalog, const struct table *,
                                 const struct condition *, struct error *)
{
    return &((struct aggregate *)catalog)->parts.source;
}

static void pass_warning(struct catalog *catalog, const char *warning)
{
    mediator_warn(((struct aggregate *)catalog)->mediator, warning);
}

/* A row that a secondary producer holds too would be counted twice. */
static bool is_worth_splitting(struct mediator *mediator, const struct relation *relation,
                               const peer_list *peers)
{
    bool is_spread = false, has_copies = registry_has_copies(mediator->registry, relation);

    for (size_t i = 0; i < peers->count; i++) {
        is_spread |= peers->items[i].may_offer;
        has_copies |= peers->items[i].has_copies;
    }
    return is_spread && !has_copies;
}

static int ask_peers(struct aggregate *self, const peer_list *peers, struct error *err)
{
    struct mediator *mediator = self->mediator;
    struct request request = fetch_request(mediator);
    struct access access = {0};
    int status = access_open(&access, self->relation, &mediator->terms, "", INT64_MIN, err);

    if (status == 0)
        fetch_request_select(&request, self->part_text.data, &access);
    access_free(&access);
    if (status == 0)
        return fetches_start(&self->fetches, peers, request, err) < 0 ? -1 : 1;
    request_free(&request);
    return -1;
}

static int explain_parts(struct aggregate *self, const peer_list *peers)
{
    struct catalog *catalog = &self->mediator->catalog;

    query_explain(self->own_part);
    for (size_t i = 0; i < peers->count; i++)
        if (peers->items[i].may_offer)
            explain(catalog, peers->items[i].site->url, "%s", self->part_text.data);
    explain(catalog, "this server", "on the groups of all: %s", self->rest_text.data);
    return 1;
}

/* The whole statement is prepared too, for its faults and its columns. */
static int describe(struct mediator *mediator, const char *sql, struct error *err)
{
    struct query *whole = query_open(sql, &mediator->catalog, err);
    int status = whole ? mediator_describe(mediator, whole, err) : -1;

    query_close(whole);
    return status;
}

static bool cut(struct aggregate *self, const char *sql)
{
    struct clauses clauses;
    struct split split = {&clauses, PARTS_TABLE, .regroups = true};
    bool is_cut = clauses_read(&clauses, token_at(sql), false, &self->mediator->catalog) &&
                  token_accept_end((struct token[]){token_at(clauses.all.end)}) &&
                  sql_split(&split);

    if (is_cut) {
        self->relation = relation_of(clauses.table);
        split_append_part(&split, &self->part_text);
        buffer_append_text(&self->rest_text, split.rest.data);
    }
    split_free(&split);
    return is_cut && *buffer_text(&self->part_text) && *buffer_text(&self->rest_text);
}

int aggregate_start(struct aggregate *self, struct mediator *mediator, const char *sql,
                    struct error *err)
{
    peer_list peers = {0};

    self->mediator = mediator;
    if (mediator->terms.type != QUERY_HISTORY || !mediator_has_peers(mediator) || !cut(self, sql))
        return 0;

    const struct relation *relation = self->relation;
    int status = federation_peers(mediator->federation, relation, &peers, err);
    if (status == 0 && is_worth_splitting(mediator, relation, &peers)) {
        mediator->gives_part = true;
        if ((status = describe(mediator, sql, err)) == 0 &&
            (self->own_part = query_open(self->part_text.data, &mediator->catalog, err)))
            status = mediator->catalog.explanation ? explain_parts(self, &peers)
                                                   : ask_peers(self, &peers, err);
    }
    free(peers.items);
    return status;
}

/* Returns 1, 0 if a column's values are of several types, or -1. */
static int define_parts(struct aggregate *self, struct error *err)
{
    const frame_list *frames = &self->parts.frames;
    struct frame *heading = query_heading(self->own_part, err);
    int status = heading ? 1 : -1;

    snprintf(self->table.name, sizeof self->table.name, PARTS_TABLE);
    snprintf(self->table.full_name, sizeof self->table.full_name, PARTS_TABLE);
    for (size_t i = 0; status > 0 && i < heading->column_count; i++) {
        enum value_type type = VALUE_NULL;

        for (size_t k = 0; k < frames->count; k++) {
            const struct frame_column *given =
                frame_find_column(frames->items[k], heading->columns[i].name);

            status &= !type || !frame_column_has_values(given) || given->type == type;
            type = frame_column_has_values(given) ? given->type : type;
        }

        struct column column = column_computed(heading->columns[i].name, type);
        if (table_add_column(&self->table, &column, err) < 0)
            status = -1;
    }
    frame_release(heading);
    return status;
}

int aggregate_gather(struct aggregate *self, struct error *err)
{
    frame_list *frames = &self->parts.frames;
    size_t size = 0, counted = 0;
    bool is_own = true;
    int status = 1;

    frame_source_init(&self->parts, &self->table);
    while (status > 0 && size < MAX_PARTS_SIZE) {
        struct frame *frame;

        if (is_own && (status = query_next(self->own_part, &frame, err)) > 0)
            status = frame_list_add(frames, frame, err) < 0 ? -1 : 1;
        else if (status >= 0 && !(is_own = false))
            status = fetches_take(&self->fetches, frames, self->mediator, err);
        for (; counted < frames->count; counted++)
            size += frame_memory(frames->items[counted]);
    }
    if (status != 0 || (status = define_parts(self, err)) <= 0)
        return MIN(status, 0);
    self->catalog = (struct catalog){find_parts, open_parts, pass_warning,
                                     .cancelled = self->mediator->catalog.cancelled};
    return (self->rest = query_open(self->rest_text.data, &self->catalog, err)) != NULL;
}

/* The columns get the names that the whole statement would give them. */
int aggregate_next(struct aggregate *self, struct frame **frame, struct error *err)
{
    const struct frame *heading = self->mediator->heading;
    struct buffer out = {0};
    struct frame *rows;
    int status = query_next(self->rest, &rows, err);

    if (status <= 0)
        return status;
    frame_begin(&out, rows->label, rows->rows, heading->column_count, rows->patterns);
    for (size_t i = 0; i < heading->column_count; i++)
        frame_put_column(&out, heading->columns[i].name,
                         i < rows->column_count ? &rows->columns[i] : NULL);
    *frame = frame_end(&out, err);
    frame_release(rows);
    buffer_free(&out);
    return *frame ? 1 : -1;
}

void aggregate_free(struct aggregate *self)
{
    query_close(self->rest);
    query_close(self->own_part);
    fetches_free(&self->fetches);
    frame_list_free(&self->parts.frames);
    table_free(&self->table);
    buffer_free(&self->part_text);
    buffer_free(&self->rest_text);
    *self = (struct aggregate){0};
}
