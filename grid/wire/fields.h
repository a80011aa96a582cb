/* A tuple, and the payload of most packets, is a list of fields. Each is its type's letter, and
 * then 8 bytes for a number; or 4 for a size, the bytes, and a zero. Equal fields have equal bytes.
 */
#pragma once

#include "grid/include/rgmagrid.h"
#include "grid/wire/packet.h"

#include <stdarg.h>

/* What is still to be read. */
struct fields {
    const char *at;
    size_t size;
};

static inline struct fields fields_of(struct packet packet)
{
    return (struct fields){packet.payload, packet.payload ? packet.size : 0};
}

void field_append(struct buffer *out, struct rgmagrid_field field);
/* False at the end, or if it is malformed. The field points into the list. */
bool field_next(struct fields *fields, struct rgmagrid_field *field);

/* A letter for each argument: i for an int64_t, t for a string, and b for a `struct fields` that
 * holds any bytes. For reading, each is a pointer to that. */
void fields_append(struct buffer *out, const char *letters, ...);
void fields_append_list(struct buffer *out, const char *letters, va_list values);
bool fields_read(struct fields *fields, const char *letters, ...);
