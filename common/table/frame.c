#include "common/table/frame.h"

#include "common/base/file.h"
#include "common/base/number.h"
#include "common/table/bytes.h"

#include <strings.h>
#include <xxhash.h>
#if defined(__x86_64__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h> /* which chooses AVX2 at run time */
#endif

enum { SIZE_AT = 4, CHECKSUM_AT = 8, CHECKED_FROM = 16, TYPE_BITS = 3, BY_PATTERN = 0x20 };
enum { SCATTERED_SIZE = 4096, USUAL_NAME_SIZE = 20 };

static int damaged(struct error *err, const char *why)
{
    return error_set(err, "damaged frame: %s", why);
}

static int too_large(struct error *err)
{
    return error_set(err, "a batch of rows is larger than %zu MB", FRAME_MAX_SIZE / MIB);
}

int frame_measure(const void *bytes, size_t available, size_t *size, struct error *err)
{
    const uint8_t *prefix = bytes;
    uint32_t stated;

    *size = 0;
    if (available < FRAME_PREFIX_SIZE)
        return 0;
    if (memcmp(prefix, FRAME_MAGIC, FRAME_MAGIC_SIZE) != 0)
        return damaged(err, "wrong magic number");
    if (prefix[FRAME_MAGIC_SIZE] != FRAME_VERSION)
        return error_set(err, "a frame has format version %d, and this release reads version %d",
                         prefix[FRAME_MAGIC_SIZE], FRAME_VERSION);
    memcpy(&stated, prefix + SIZE_AT, sizeof stated);
    if (stated < CHECKED_FROM)
        return damaged(err, "impossible size");
    if (stated > FRAME_MAX_SIZE)
        return too_large(err);
    *size = stated;
    return 0;
}

static void parse_column(struct bytes *in, const struct frame *frame, struct frame_column *column)
{
    *column = (struct frame_column){.name = bytes_get_name(in)};

    uint64_t form = bytes_get_unsigned(in, 2 * BY_PATTERN - 1);
    column->type = form & ((1 << TYPE_BITS) - 1);
    column->encoding = (form & ~BY_PATTERN) >> TYPE_BITS;
    column->by_pattern = form & BY_PATTERN;
    column->length = column->by_pattern ? frame->patterns.count : frame->rows;
    in->failed |= column->type > VALUE_TIMESTAMP || (column->type == VALUE_NULL && form);
    if (column->type != VALUE_NULL) {
        in->failed |= !column->length;
        column->present = column->length - bytes_get_unsigned(in, column->length - 1);
        column->min = bytes_get_signed(in);
        uint64_t range = bytes_get_unsigned(in, (uint64_t)INT64_MAX - (uint64_t)column->min);
        column->max = (int64_t)((uint64_t)column->min + range);
        column->payload_size = bytes_get_unsigned(in, FRAME_MAX_SIZE);
    }
    column->payload = bytes_take(in, column->payload_size);
}

size_t frame_column_text_size(const struct frame_column *column)
{
    if (!column || column->type != VALUE_TEXT)
        return 0;
    return bytes_get_unsigned(
        &(struct bytes){column->payload, column->payload + column->payload_size, false},
        UINT32_MAX);
}

static int check_unpacked_size(const struct frame *frame, struct error *err)
{
    size_t text_size = 0;

    for (size_t i = 0; i < frame->column_count; i++)
        text_size += frame_column_text_size(&frame->columns[i]);
    if (text_size > FRAME_MAX_TEXT)
        return error_set(err, "a batch of rows may have at most %zu MB of text",
                         FRAME_MAX_TEXT / MIB);
    if (frame->rows * frame->column_count > FRAME_MAX_CELLS)
        return error_set(err, "a batch of rows may have at most %zu values", FRAME_MAX_CELLS);
    return 0;
}

/* In a large frame each name is on a page of its own, and a scan that skips the frame would touch
 * them all. */
static void gather_names(struct frame *frame, char *room, size_t size)
{
    for (size_t i = 0, used = 0; i < frame->column_count; i++) {
        size_t own = strlen(frame->columns[i].name) + 1;

        if (own > size - used)
            return;
        frame->columns[i].name = memcpy(room + used, frame->columns[i].name, own);
        used += own;
    }
}

/* Copies `size` bytes whose checksum is known to be right. */
static struct frame *adopt(const uint8_t *bytes, size_t size, struct error *err)
{
    struct bytes in = {bytes + CHECKED_FROM, bytes + size, false};
    size_t count = bytes_get_unsigned(&in, FRAME_MAX_COLUMNS);
    size_t rows = bytes_get_unsigned(&in, FRAME_MAX_ROWS);

    if (in.failed) {
        error_set(err, "a batch has at most %d rows and %d columns", FRAME_MAX_ROWS,
                  FRAME_MAX_COLUMNS);
        return NULL;
    }

    size_t skipped = (size_t)(in.at - bytes);
    size_t names_size = size > SCATTERED_SIZE ? count * USUAL_NAME_SIZE : 0;
    struct frame *frame =
        malloc(sizeof *frame + count * sizeof *frame->columns + names_size + size);

    if (!frame) {
        error_no_memory(err);
        return NULL;
    }
    *frame = (struct frame){.references = 1, .column_count = count, .rows = rows, .size = size};
    frame->bytes = memcpy((char *)(frame->columns + count) + names_size, bytes, size);
    in.at = frame->bytes + skipped;
    in.end = frame->bytes + size;
    frame->label.table = bytes_get_name(&in);
    frame->label.origin = bytes_get_unsigned(&in, UINT64_MAX);
    frame->label.sequence = bytes_get_unsigned(&in, INT64_MAX);
    if ((frame->patterns.count = bytes_get_unsigned(&in, frame->rows))) {
        frame->patterns.payload_size = bytes_get_unsigned(&in, FRAME_MAX_SIZE);
        frame->patterns.payload = bytes_take(&in, frame->patterns.payload_size);
    }
    for (size_t i = 0; i < count; i++)
        parse_column(&in, frame, &frame->columns[i]);

    int status =
        in.failed || in.at != in.end ? damaged(err, "bad header") : check_unpacked_size(frame, err);
    if (status < 0) {
        free(frame);
        return NULL;
    }
    gather_names(frame, (char *)(frame->columns + count), names_size);
    return frame;
}

static uint64_t checksum(const void *bytes, size_t size)
{
    return XXH3_64bits((const uint8_t *)bytes + CHECKED_FROM, size - CHECKED_FROM);
}

static int verify(const uint8_t *bytes, size_t available, size_t *size, struct error *err)
{
    uint64_t stated;

    if (frame_measure(bytes, available, size, err) < 0)
        return -1;
    if (!*size || *size > available)
        return damaged(err, "cut short");
    memcpy(&stated, bytes + CHECKSUM_AT, sizeof stated);
    return stated == checksum(bytes, *size) ? 0 : damaged(err, "wrong checksum");
}

struct frame *frame_parse(const void *bytes, size_t available, struct error *err)
{
    size_t size;

    return verify(bytes, available, &size, err) < 0 ? NULL : adopt(bytes, size, err);
}

int frame_parse_all(const void *bytes, size_t size, frame_list *frames, struct error *err)
{
    for (size_t at = 0; at < size; at += frames->items[frames->count - 1]->size)
        if (frame_list_add(frames, frame_parse((const char *)bytes + at, size - at, err), err) < 0)
            return -1;
    return 0;
}

struct frame *frame_read(int fd, int64_t offset, size_t size, struct error *err)
{
    void *bytes = malloc(size);
    struct frame *frame = NULL;

    if (!bytes)
        error_no_memory(err);
    else if (file_read_at(fd, bytes, size, offset, err) == 0)
        frame = frame_parse(bytes, size, err);
    free(bytes);
    return frame;
}

uint64_t frame_digest(uint64_t before, const struct frame *frame)
{
    uint64_t sum;

    memcpy(&sum, frame->bytes + CHECKSUM_AT, sizeof sum);
    return number_mix(before, sum);
}

struct frame *frame_share(struct frame *frame)
{
    atomic_fetch_add_explicit(&frame->references, 1, memory_order_relaxed);
    return frame;
}

void frame_release(struct frame *frame)
{
    if (frame && atomic_fetch_sub(&frame->references, 1) == 1)
        free(frame);
}

int frame_list_add(frame_list *frames, struct frame *frame, struct error *err)
{
    if (!frame)
        return -1;
    if (ARRAY_PUSH(*frames, frame))
        return 0;
    frame_release(frame);
    return error_no_memory(err);
}

void frame_list_append_bytes(const frame_list *frames, struct buffer *out)
{
    for (size_t i = 0; i < frames->count; i++)
        buffer_append(out, frames->items[i]->bytes, frames->items[i]->size);
}

void frame_list_clear(frame_list *frames)
{
    while (frames->count)
        frame_release(frames->items[--frames->count]);
}

void frame_list_free(frame_list *frames)
{
    frame_list_clear(frames);
    free(frames->items);
    *frames = (frame_list){0};
}

const struct frame_column *frame_find_column(const struct frame *frame, const char *name)
{
    for (size_t i = 0; i < frame->column_count; i++)
        if (!strcasecmp(frame->columns[i].name, name))
            return &frame->columns[i];
    return NULL;
}

void frame_begin(struct buffer *out, struct frame_label label, size_t rows, size_t column_count,
                 struct frame_patterns patterns)
{
    char prefix[CHECKED_FROM] = FRAME_MAGIC;

    prefix[FRAME_MAGIC_SIZE] = FRAME_VERSION;
    buffer_clear(out);
    buffer_append(out, prefix, sizeof prefix);
    bytes_put_unsigned(out, column_count);
    bytes_put_unsigned(out, rows);
    bytes_put_name(out, label.table);
    bytes_put_unsigned(out, label.origin);
    bytes_put_unsigned(out, label.sequence);
    bytes_put_unsigned(out, patterns.count);
    if (patterns.count) {
        bytes_put_unsigned(out, patterns.payload_size);
        buffer_append(out, patterns.payload, patterns.payload_size);
    }
}

void frame_put_column(struct buffer *out, const char *name, const struct frame_column *column)
{
    bytes_put_name(out, name);
    if (!frame_column_has_values(column)) {
        bytes_put_unsigned(out, VALUE_NULL);
        return;
    }
    bytes_put_unsigned(out, column->by_pattern * BY_PATTERN | column->encoding << TYPE_BITS |
                                column->type);
    bytes_put_unsigned(out, column->length - column->present);
    bytes_put_signed(out, column->min);
    bytes_put_unsigned(out, (uint64_t)column->max - (uint64_t)column->min);
    bytes_put_unsigned(out, column->payload_size);
    buffer_append(out, column->payload, column->payload_size);
}

struct frame *frame_end(struct buffer *out, struct error *err)
{
    if (buffer_check(out, err) < 0)
        return NULL;
    if (out->size > FRAME_MAX_SIZE) {
        too_large(err);
        return NULL;
    }

    uint32_t size = (uint32_t)out->size;
    uint64_t sum = checksum(out->data, size);
    memcpy(out->data + SIZE_AT, &size, sizeof size);
    memcpy(out->data + CHECKSUM_AT, &sum, sizeof sum);
    return adopt((const uint8_t *)out->data, size, err);
}
