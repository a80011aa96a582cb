/* Growing bytes. After a failed allocation appends do nothing, so check `failed` once, last. */
#pragma once

#include "common/base/error.h"

#include <stdbool.h>
#include <stddef.h>

struct buffer {
    char *data;
    size_t size, capacity;
    bool failed;
};

/* Returns room for `size` more bytes, which the caller then adds to buffer->size; or NULL. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_byte(struct buffer *buffer, int byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* The content as a string, valid until the next change. Empty after a failure. */
const char *buffer_text(struct buffer *buffer);
int buffer_check(const struct buffer *buffer, struct error *err);
void buffer_clear(struct buffer *buffer); /* keeps the memory */
void buffer_free(struct buffer *buffer);
