/* Bytes that are kept for later: in memory while they are few, and then in a nameless file. A
 * zeroed one is empty. */
#pragma once

#include "common/base/buffer.h"

#include <stdint.h>

struct backlog {
    struct buffer memory;
    bool has_file;
    int fd;
    int64_t size;
};

int backlog_add(struct backlog *backlog, const void *bytes, size_t size, struct error *err);
int backlog_read(const struct backlog *backlog, int64_t offset, void *bytes, size_t size,
                 struct error *err);
/* Hands all of it over, in pieces. */
int backlog_pour(const struct backlog *backlog, void (*take)(void *, const char *, size_t),
                 void *context, struct error *err);
/* Leaves it empty. */
void backlog_free(struct backlog *backlog);
