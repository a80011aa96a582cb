/* The items of one level of the index: the newest in memory, the rest as frames in a nameless file.
 */
#pragma once

#include "common/table/batch.h"
#include "common/table/builder.h"

/* A block or a message, or several that lie too close together to be told apart. */
struct item {
    int64_t lane, start, length;
    int64_t name, site; /* of the block that dominates; a message has its two sites; -1 for none */
    int64_t detail;     /* a block's bytes, a message's tag, or the word of an event's value */
    int64_t amount;     /* time inside the blocks, or the messages' bytes */
    int64_t in_calls;   /* the part of that time that was in MPI and the like */
    int64_t count;
    int64_t finest; /* the lowest level at which to draw it */
};

struct shelf_frame {
    int64_t offset, first, last;
    size_t size;
    uint64_t digest; /* a cached file may have another frame in its place */
};

/* Start with it zeroed but for `fd`, which is -1. */
struct shelf {
    int fd;
    int64_t size;
    ARRAY(struct shelf_frame) frames;
    ARRAY(struct item) recent;
};

/* What all shelves share. Start with it zeroed but for `folder`. */
struct shelving {
    const char *folder;
    struct builder builder;
    struct batch batch;
};

int shelf_add(struct shelving *shelving, struct shelf *shelf, const struct item *item,
              struct error *err);

/* It must have some. */
int shelf_write_recent(struct shelving *shelving, struct shelf *shelf, struct error *err);

typedef void item_visitor(void *context, const struct item *item);

/* Visits at least the items that overlap the time from `from` to `to`. */
int shelf_visit(struct shelving *shelving, const struct shelf *shelf, int64_t from, int64_t to,
                item_visitor *visit, void *context, struct error *err);

/* Leaves it empty. */
void shelf_free(struct shelf *shelf);
void shelving_free(struct shelving *shelving);

/* A message recorded by hand may end before it starts. */
static inline int64_t item_first(const struct item *item)
{
    return item->length < 0 ? item->start + item->length : item->start;
}

static inline int64_t item_last(const struct item *item)
{
    return item->length < 0 ? item->start : item->start + item->length;
}
