/* Tuple spaces for master-worker programs, and barriers. docs/grid.md says how spaces are run.
 *
 * A call returns -1 on a failure, which rgmagrid_error() explains. It outlasts a restart of the
 * space, and then takes effect once. Use a handle from one thread at a time, and not after fork. */
#ifndef RGMAGRID_H
#define RGMAGRID_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The last five are only for templates: any value of that type, or of any. */
enum rgmagrid_type {
    RGMAGRID_INTEGER = 'i',
    RGMAGRID_REAL = 'r',
    RGMAGRID_TEXT = 't',
    RGMAGRID_BYTES = 'b',
    RGMAGRID_ANY_INTEGER = 'I',
    RGMAGRID_ANY_REAL = 'R',
    RGMAGRID_ANY_TEXT = 'T',
    RGMAGRID_ANY_BYTES = 'B',
    RGMAGRID_ANY = '?'
};

struct rgmagrid_field {
    enum rgmagrid_type type;
    int64_t integer;
    double real;
    const char *data; /* text, which ends with a zero byte; or bytes */
    size_t size;      /* without that zero */
};

enum { RGMAGRID_MAX_FIELDS = 64, RGMAGRID_FOR_EVER = -1 };

struct rgmagrid_lease {
    uint64_t part, tuple, secret;
};

/* Its text and bytes last until the handle's next read or take. */
struct rgmagrid_tuple {
    int count;
    struct rgmagrid_field fields[RGMAGRID_MAX_FIELDS];
    struct rgmagrid_lease lease;
};

struct rgmagrid_space;

/* `owner` is the subject who runs the space, or NULL for the caller. The space is looked for at
 * the first call. NULL only if memory ran out. */
struct rgmagrid_space *rgmagrid_open(const char *name, const char *owner);
/* Leases then last until their time is up. Without this call they end with the process. */
void rgmagrid_close(struct rgmagrid_space *space);
const char *rgmagrid_error(const struct rgmagrid_space *space);

/* The tuple is on disk by the time that this returns 0. */
int rgmagrid_put(struct rgmagrid_space *space, const struct rgmagrid_field *fields, int count);

/* These two find the oldest tuple that matches and is not leased. They return 1, or 0 if there was
 * none within `wait_ms`, which may be 0 or RGMAGRID_FOR_EVER. */
int rgmagrid_read(struct rgmagrid_space *space, const struct rgmagrid_field *pattern, int count,
                  int64_t wait_ms, struct rgmagrid_tuple *found);
/* The tuple comes back after `lease_ms`, unless it is finished. With RGMAGRID_FOR_EVER it is
 * removed at once. */
int rgmagrid_take(struct rgmagrid_space *space, const struct rgmagrid_field *pattern, int count,
                  int64_t wait_ms, int64_t lease_ms, struct rgmagrid_tuple *found);

/* These three return 1; or 0, and do nothing, if another has taken the tuple since. */
/* Removes the tuple and puts the result, if that has fields, in one step. */
int rgmagrid_finish(struct rgmagrid_space *space, struct rgmagrid_lease lease,
                    const struct rgmagrid_field *result, int count);
int rgmagrid_release(struct rgmagrid_space *space, struct rgmagrid_lease lease);
int rgmagrid_renew(struct rgmagrid_space *space, struct rgmagrid_lease lease, int64_t lease_ms);

/* In a task: waits until all of its computation's tasks have arrived. It sets errno on a failure.
 */
int rgmagrid_barrier(void);

#pragma GCC visibility pop

static inline struct rgmagrid_field rgmagrid_any(enum rgmagrid_type type)
{
    struct rgmagrid_field field = {type, 0, 0, NULL, 0};
    return field;
}

static inline struct rgmagrid_field rgmagrid_integer(int64_t integer)
{
    struct rgmagrid_field field = {RGMAGRID_INTEGER, integer, 0, NULL, 0};
    return field;
}

static inline struct rgmagrid_field rgmagrid_real(double real)
{
    struct rgmagrid_field field = {RGMAGRID_REAL, 0, real, NULL, 0};
    return field;
}

static inline struct rgmagrid_field rgmagrid_text(const char *text)
{
    struct rgmagrid_field field = {RGMAGRID_TEXT, 0, 0, text, text ? strlen(text) : 0};
    return field;
}

static inline struct rgmagrid_field rgmagrid_bytes(const void *bytes, size_t size)
{
    struct rgmagrid_field field = {RGMAGRID_BYTES, 0, 0, (const char *)bytes, size};
    return field;
}

#ifdef __cplusplus
}
#endif

#endif
