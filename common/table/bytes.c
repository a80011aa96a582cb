#include "common/table/bytes.h"

#include <lz4.h>
#include <pthread.h>
#include <string.h>
#include <zstd.h>

/* Below this size the compressors' own headers outweigh what they save. */
enum { LEAST_TO_COMPRESS = 40, MAX_VARINT_SIZE = 10 };

/* With less gain, LZ4 has such short matches that unpacking takes longer than the rest of a query.
 */
enum { WORTHWHILE_LZ4 = 8 };

/* The kind of a block is a compression, or this. */
enum { BLOCK_REPEATED_BYTE = 3, BLOCK_KIND_BITS = 2 };

void bytes_put_unsigned(struct buffer *out, uint64_t number)
{
    uint8_t digits[MAX_VARINT_SIZE];
    size_t size = 0;

    for (; number >= 0x80; number >>= 7)
        digits[size++] = (uint8_t)(number | 0x80);
    digits[size++] = (uint8_t)number;
    buffer_append(out, digits, size);
}

void bytes_put_signed(struct buffer *out, int64_t number)
{
    bytes_put_unsigned(out, (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0));
}

void bytes_put_name(struct buffer *out, const char *name)
{
    buffer_append(out, name, strlen(name) + 1);
}

/* Zstandard's contexts are costly to make, so each thread keeps its own. */
static pthread_key_t compressor_key, decompressor_key;

static void free_compressor(void *context)
{
    ZSTD_freeCCtx(context);
}

static void free_decompressor(void *context)
{
    ZSTD_freeDCtx(context);
}

__attribute__((constructor)) static void create_keys(void)
{
    pthread_key_create(&compressor_key, free_compressor);
    pthread_key_create(&decompressor_key, free_decompressor);
}

/* Returns the compressed size, or 0 if that is not worth it. */
static size_t compress(char *packed, const void *data, size_t size, enum compression how,
                       bool is_plane)
{
    if (how == COMPRESSION_FAST)
        return (size_t)LZ4_compress_default(data, packed, (int)size,
                                            (int)(is_plane ? size / WORTHWHILE_LZ4 : size - 1));

    ZSTD_CCtx *context = pthread_getspecific(compressor_key);
    if (!context)
        pthread_setspecific(compressor_key, context = ZSTD_createCCtx());
    if (!context)
        return 0;

    size_t packed_size = ZSTD_compressCCtx(context, packed, size - 1, data, size, 1);
    return ZSTD_isError(packed_size) ? 0 : packed_size;
}

static void put_stored(struct buffer *out, unsigned kind, const void *data, size_t size)
{
    bytes_put_unsigned(out, size << BLOCK_KIND_BITS | kind);
    buffer_append(out, data, size);
}

static void put_block(struct buffer *out, const void *data, size_t size, enum compression how,
                      bool is_plane)
{
    if (size > 1 && !memcmp(data, (const char *)data + 1, size - 1)) {
        put_stored(out, BLOCK_REPEATED_BYTE, data, 1);
        return;
    }

    char *room = buffer_reserve(out, MAX_VARINT_SIZE + size);
    if (!room)
        return;

    char *packed = room + MAX_VARINT_SIZE;
    size_t packed_size =
        how && size >= LEAST_TO_COMPRESS ? compress(packed, data, size, how, is_plane) : 0;
    if (!packed_size) {
        put_stored(out, COMPRESSION_NONE, data, size);
        return;
    }
    bytes_put_unsigned(out, packed_size << BLOCK_KIND_BITS | how);
    memmove(out->data + out->size, packed, packed_size);
    out->size += packed_size;
}

void bytes_put_block(struct buffer *out, const void *data, size_t size, enum compression how)
{
    put_block(out, data, size, how, false);
}

void bytes_put_plane(struct buffer *out, const void *data, size_t size, enum compression how)
{
    put_block(out, data, size, how, true);
}

const uint8_t *bytes_take(struct bytes *in, size_t size)
{
    if (in->failed || size > (size_t)(in->end - in->at)) {
        in->failed = true;
        return NULL;
    }
    in->at += size;
    return in->at - size;
}

uint64_t bytes_get_unsigned(struct bytes *in, uint64_t most)
{
    uint64_t number = 0;

    for (unsigned shift = 0; shift < 64 && !in->failed && in->at < in->end; shift += 7) {
        uint8_t digit = *in->at++;

        number |= (uint64_t)(digit & 0x7f) << shift;
        if (digit < 0x80) {
            if (number > most)
                break;
            return number;
        }
    }
    in->failed = true;
    return 0;
}

int64_t bytes_get_signed(struct bytes *in)
{
    uint64_t number = bytes_get_unsigned(in, UINT64_MAX);

    return (int64_t)(number >> 1 ^ -(number & 1));
}

const char *bytes_get_name(struct bytes *in)
{
    size_t length = strnlen((const char *)in->at, (size_t)(in->end - in->at));
    const char *name = (const char *)bytes_take(in, length + 1);

    return name ? name : "";
}

static bool unpack_zstd(void *data, size_t size, const void *stored, size_t stored_size)
{
    ZSTD_DCtx *context = pthread_getspecific(decompressor_key);

    if (!context)
        pthread_setspecific(decompressor_key, context = ZSTD_createDCtx());
    return context && ZSTD_decompressDCtx(context, data, size, stored, stored_size) == size;
}

static bool unpack(unsigned kind, void *data, size_t size, const uint8_t *stored,
                   size_t stored_size)
{
    switch (kind) {
    case COMPRESSION_NONE:
        return false; /* it has another size */
    case COMPRESSION_FAST:
        return LZ4_decompress_safe((const char *)stored, data, (int)stored_size, (int)size) ==
               (int)size;
    case COMPRESSION_SMALL:
        return unpack_zstd(data, size, stored, stored_size);
    default:
        return stored_size == 1 && memset(data, *stored, size);
    }
}

const uint8_t *bytes_see_block(struct bytes *in, void *room, size_t size)
{
    uint64_t header = bytes_get_unsigned(in, UINT32_MAX);
    unsigned kind = header & ((1 << BLOCK_KIND_BITS) - 1);
    size_t stored_size = header >> BLOCK_KIND_BITS;
    const uint8_t *stored = bytes_take(in, stored_size);

    if (stored && kind == COMPRESSION_NONE && stored_size == size)
        return stored;
    in->failed = !stored || !unpack(kind, room, size, stored, stored_size);
    return room;
}

void bytes_get_block(struct bytes *in, void *data, size_t size)
{
    const uint8_t *seen = bytes_see_block(in, data, size);

    if (seen != data)
        memcpy(data, seen, size);
}
