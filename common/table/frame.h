/* A frame is an encoded batch of rows: the one format on the wire, in stores and in traces.
 * docs/formats.md specifies it. Frames are immutable, and any thread may share one by reference. */
#pragma once

#include "common/base/array.h"
#include "common/table/value.h"

#include <stdatomic.h>

#define FRAME_MAGIC "\xf7RG"
#define FRAME_MAGIC_SIZE 3
#define FRAME_VERSION 1
#define FRAME_PREFIX_SIZE 8 /* magic, version and size */
#define FRAME_MAX_SIZE ((size_t)64 << 20)
#define FRAME_MAX_ROWS 65536
#define FRAME_MAX_COLUMNS 2000
/* These two bound what a small frame can unpack to. */
#define FRAME_MAX_CELLS ((size_t)32 << 20)
#define FRAME_MAX_TEXT ((size_t)128 << 20)

/* These numbers are part of the frame format. */
enum encoding {
    ENCODING_CONSTANT,
    ENCODING_RUNS,
    ENCODING_OFFSETS,
    ENCODING_DELTAS,
};

/* Where several columns repeat the same few combinations of values, those columns have an entry
 * for each such pattern, and each row only says which pattern it has. */
struct frame_patterns {
    size_t count;
    const uint8_t *payload;
    size_t payload_size;
};

/* What can be known of a column without decoding it. */
struct frame_column {
    const char *name;
    enum value_type type;
    enum encoding encoding;
    bool by_pattern;
    size_t length;    /* its entries: one for each row, or for each pattern */
    size_t present;   /* those that are not NULL */
    int64_t min, max; /* of their words */
    const uint8_t *payload;
    size_t payload_size;
};

/* With a row's position in the frame, this identifies the row. Query results have origin 0. */
struct frame_label {
    const char *table; /* "vdb.table" */
    uint64_t origin, sequence;
};

struct frame {
    atomic_size_t references;
    struct frame_label label;
    size_t rows, column_count, size;
    const uint8_t *bytes;
    struct frame_patterns patterns;
    struct frame_column columns[];
};

static inline size_t frame_memory(const struct frame *frame)
{
    return sizeof *frame + frame->column_count * sizeof *frame->columns + frame->size;
}

/* These two take NULL for a column that the frame lacks. */
static inline bool frame_column_has_values(const struct frame_column *column)
{
    return column && column->present;
}

static inline bool frame_column_has_nulls(const struct frame_column *column)
{
    return !column || column->present < column->length;
}

typedef ARRAY(struct frame *) frame_list;

/* Reads the size of the frame that starts at `bytes`. Gives 0 while fewer than
 * FRAME_PREFIX_SIZE bytes are there. */
int frame_measure(const void *bytes, size_t available, size_t *size, struct error *err);
/* Checks and copies the frame that starts at `bytes`. Payloads are checked when decoded. */
struct frame *frame_parse(const void *bytes, size_t available, struct error *err);
/* Appends each frame in `bytes` to `frames`. */
int frame_parse_all(const void *bytes, size_t size, frame_list *frames, struct error *err);
struct frame *frame_read(int fd, int64_t offset, size_t size, struct error *err);

/* Folds the frame into the digest of those before it, which then vouches for them and their order.
 */
uint64_t frame_digest(uint64_t before, const struct frame *frame);
/* The size of the column's texts, once they are unpacked. It takes NULL. */
size_t frame_column_text_size(const struct frame_column *column);

struct frame *frame_share(struct frame *frame);
void frame_release(struct frame *frame); /* accepts NULL */

/* Takes over the reference, even when it fails. Passes on the failure of a NULL frame. */
int frame_list_add(frame_list *frames, struct frame *frame, struct error *err);
void frame_list_append_bytes(const frame_list *frames, struct buffer *out);
void frame_list_clear(frame_list *frames);
void frame_list_free(frame_list *frames);

/* Names match in any letter case. NULL if the frame lacks it: all its rows are then NULL. */
const struct frame_column *frame_find_column(const struct frame *frame, const char *name);

/* A frame is written as frame_begin(), its columns, then frame_end(). Columns can be copied from
 * another frame without decoding them, given that frame's `patterns`. */
void frame_begin(struct buffer *out, struct frame_label label, size_t rows, size_t column_count,
                 struct frame_patterns patterns);
/* Writes `column`, or only NULLs if there is none, under `name`. */
void frame_put_column(struct buffer *out, const char *name, const struct frame_column *column);
struct frame *frame_end(struct buffer *out, struct error *err);
