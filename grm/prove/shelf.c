#include "grm/prove/shelf.h"

#include "common/base/file.h"
#include "common/base/number.h"

enum { FRAME_ITEMS = 4096, FIELDS = sizeof(struct item) / sizeof(int64_t) };

union row {
    struct item item;
    int64_t fields[FIELDS];
};

static struct frame *encode(struct builder *builder, const struct shelf *shelf, struct error *err)
{
    while (builder->columns.count < FIELDS)
        if (builder_add_column(builder, "", VALUE_INTEGER, err) < 0)
            return NULL;
    if (builder_reserve(builder, FRAME_ITEMS, err) < 0)
        return NULL;
    builder->rows = shelf->recent.count;
    for (size_t i = 0; i < builder->rows; i++) {
        union row row = {shelf->recent.items[i]};

        for (size_t field = 0; field < FIELDS; field++)
            builder_put(&builder->columns.items[field], i, row.fields[field]);
    }
    return builder_finish(builder, (struct frame_label){.table = ""}, COMPRESSION_FAST, err);
}

int shelf_write_recent(struct shelving *shelving, struct shelf *shelf, struct error *err)
{
    struct shelf_frame place = {shelf->size, INT64_MAX, INT64_MIN, .size = 0};

    if (shelf->fd < 0 && (shelf->fd = file_open_scratch(shelving->folder, err)) < 0)
        return -1;
    for (size_t i = 0; i < shelf->recent.count; i++) {
        place.first = MIN(place.first, item_first(&shelf->recent.items[i]));
        place.last = MAX(place.last, item_last(&shelf->recent.items[i]));
    }

    struct frame *frame = encode(&shelving->builder, shelf, err);
    int status =
        frame ? file_write_at(shelf->fd, frame->bytes, frame->size, place.offset, err) : -1;
    place.size = frame ? frame->size : 0;
    place.digest = frame ? frame_digest(0, frame) : 0;
    frame_release(frame);
    if (status < 0)
        return error_prefix(err, "the index in %s", shelving->folder);
    shelf->size += (int64_t)place.size;
    shelf->recent.count = 0;
    return ARRAY_PUSH(shelf->frames, place) ? 0 : error_no_memory(err);
}

int shelf_add(struct shelving *shelving, struct shelf *shelf, const struct item *item,
              struct error *err)
{
    if (!ARRAY_PUSH(shelf->recent, *item))
        return error_no_memory(err);
    return shelf->recent.count < FRAME_ITEMS ? 0 : shelf_write_recent(shelving, shelf, err);
}

static int load(struct batch *batch, const struct shelf *shelf, const struct shelf_frame *place,
                struct error *err)
{
    struct frame *frame = frame_read(shelf->fd, place->offset, place->size, err);
    int status = !frame                                    ? -1
                 : frame_digest(0, frame) == place->digest ? batch_load(batch, frame, NULL, err)
                                                           : error_set(err, "the index is damaged");

    frame_release(frame);
    return status < 0 ? -1 : batch_decode_all(batch, err);
}

int shelf_visit(struct shelving *shelving, const struct shelf *shelf, int64_t from, int64_t to,
                item_visitor *visit, void *context, struct error *err)
{
    for (size_t i = 0; i < shelf->frames.count; i++) {
        const struct shelf_frame *place = &shelf->frames.items[i];

        if (place->last < from || place->first > to)
            continue;
        if (load(&shelving->batch, shelf, place, err) < 0)
            return -1;
        for (size_t at = 0; at < shelving->batch.rows; at++) {
            union row row;

            for (size_t field = 0; field < FIELDS; field++)
                row.fields[field] = batch_vector(&shelving->batch, field)->words[at];
            visit(context, &row.item);
        }
    }
    for (size_t i = 0; i < shelf->recent.count; i++)
        visit(context, &shelf->recent.items[i]);
    return 0;
}

void shelf_free(struct shelf *shelf)
{
    file_close(shelf->fd);
    free(shelf->frames.items);
    free(shelf->recent.items);
    *shelf = (struct shelf){.fd = -1};
}

void shelving_free(struct shelving *shelving)
{
    builder_free(&shelving->builder);
    batch_free(&shelving->batch);
}
