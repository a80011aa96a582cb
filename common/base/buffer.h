/* Growing bytes. After a failed allocation appends do nothing, so check `failed` once, last. */
#pragma once

#include "common/base/error.h"

#include <string.h>

struct buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

char *buffer_grow(struct buffer *buffer, size_t size);

/* Returns room for `size` more bytes, which the caller then adds to buffer->size; or NULL. */
static inline char *buffer_reserve(struct buffer *buffer, size_t size)
{
    return buffer->failed || !buffer->data || size > buffer->capacity - buffer->size
               ? buffer_grow(buffer, size)
               : buffer->data + buffer->size;
}

static inline void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    char *room = buffer_reserve(buffer, size);

    if (room && size) {
        memcpy(room, data, size);
        buffer->size += size;
    }
}

static inline void buffer_append_text(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

static inline void buffer_append_byte(struct buffer *buffer, int byte)
{
    buffer_append(buffer, &(char){(char)byte}, 1);
}

/* Drops the spaces at its end. */
static inline void buffer_trim(struct buffer *buffer)
{
    while (buffer->size && buffer->data[buffer->size - 1] == ' ')
        buffer->size--;
}

void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* The content as a string, valid until the next change. Empty after a failure. */
const char *buffer_text(struct buffer *buffer);
int buffer_check(const struct buffer *buffer, struct error *err);
void buffer_clear(struct buffer *buffer); /* keeps the memory */
void buffer_free(struct buffer *buffer);
