/* The small pieces of the frame format: numbers, names and compressed blocks. */
#pragma once

#include "common/base/buffer.h"

#include <stdint.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "frames are little-endian");

/* These numbers are part of the frame format. */
enum compression {
    COMPRESSION_NONE,
    COMPRESSION_FAST,  /* LZ4 */
    COMPRESSION_SMALL, /* Zstandard */
};

void bytes_put_unsigned(struct buffer *out, uint64_t number);
void bytes_put_signed(struct buffer *out, int64_t number);
void bytes_put_name(struct buffer *out, const char *name);
void bytes_put_block(struct buffer *out, const void *data, size_t size, enum compression how);
/* The same for a byte of each row. COMPRESSION_FAST then favours the speed of reading. */
void bytes_put_plane(struct buffer *out, const void *data, size_t size, enum compression how);

/* Reads bytes that anyone may have written. Past a fault it yields zeros, so check `failed` once,
 * and before trusting a value. */
struct bytes {
    const uint8_t *at, *end;
    bool failed;
};

/* NULL after a fault. */
const uint8_t *bytes_take(struct bytes *in, size_t size);
uint64_t bytes_get_unsigned(struct bytes *in, uint64_t most);
int64_t bytes_get_signed(struct bytes *in);
const char *bytes_get_name(struct bytes *in);
/* Fills `data` from a block that must hold exactly `size` bytes. */
void bytes_get_block(struct bytes *in, void *data, size_t size);
/* The same, but a plain block is not copied. Returns where the bytes are. */
const uint8_t *bytes_see_block(struct bytes *in, void *room, size_t size);
