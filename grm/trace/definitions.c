/* Appends points and communicators to the arena's definitions. */
#include "common/base/number.h"
#include "grm/trace/module.h"
#include "grm/trace/recorder.h"
#include "grm/trace/session.h"

#include <errno.h>
#include <grmtrace.h>
#include <string.h>

enum { MAX_TEXT = 4095, BUCKETS = 1 << 14, GROWTH = 64 << 10 };

/* Point 1 stands for all those that there was no room for, and for any outside a traced job. */
enum { POINT_OVERFLOW = 1 };

/* Chains of points by hash, as offsets plus one. They can be read without the lock. */
static _Atomic uint32_t buckets[BUCKETS];
static uint32_t point_count;

static _Atomic uint64_t code_generation;

struct place {
    enum definition_kind kind;
    const char *name, *file;
    size_t name_size; /* with a zero byte, which the text may lack */
    uint32_t line;
    uint64_t key; /* tells apart places that have no line */
    const void *address;
};

static struct definition *definition_at(const struct session *session, size_t offset)
{
    return (struct definition *)(session->base + session->layout.definitions + offset);
}

/* Needs the lock. The definition counts once definitions_size has passed it. */
static struct definition *reserve(struct session *session, size_t payload_size)
{
    size_t used = session->header->definitions_size;
    size_t size = (sizeof(struct definition) + payload_size + 7) & ~(size_t)7;
    size_t end = session->layout.definitions + used + size;

    if (end > session->definitions_end) {
        size_t open_end = (end + GROWTH - 1) & ~(size_t)(GROWTH - 1);

        if (open_end > session->layout.chunks ||
            !session_open_range(session, session->definitions_end,
                                open_end - session->definitions_end))
            return NULL;
        session->definitions_end = open_end;
    }
    definition_at(session, used)->size = (uint32_t)size;
    return definition_at(session, used);
}

static _Atomic uint32_t *bucket_of(const struct place *place)
{
    uint32_t hash = place->line ^ (uint32_t)place->key * 16777619;

    for (size_t i = 0; i + 1 < place->name_size; i++)
        hash = (hash ^ (unsigned char)place->name[i]) * 16777619;
    return &buckets[(hash ^ hash >> 16) % BUCKETS];
}

static uint32_t find_point(const struct session *session, const struct place *place, uint32_t link)
{
    while (link) {
        const struct definition *point = definition_at(session, link - 1);
        const char *name = (const char *)(point + 1);

        if (point->count == place->line && point->key == place->key && point->kind == place->kind &&
            point->name_size == place->name_size &&
            (!place->name || !memcmp(name, place->name, place->name_size - 1)) &&
            !strncmp(name + point->name_size, place->file, MAX_TEXT))
            return point->number;
        link = (uint32_t)point->chain;
    }
    return 0;
}

/* Needs the lock. The arena starts zeroed, which ends the texts. */
static uint32_t add_point(struct session *session, const struct place *place)
{
    static struct module module; /* too large for a signal handler's stack */
    size_t file_size = strnlen(place->file, MAX_TEXT) + 1;

    module_find(&module, place->address);

    struct definition *point =
        point_count + 1 < MAX_POINTS
            ? reserve(session, place->name_size + file_size + strlen(module.path) + 1)
            : NULL;
    if (!point)
        return POINT_OVERFLOW;

    _Atomic uint32_t *bucket = bucket_of(place);
    char *texts = (char *)(point + 1);
    *point = (struct definition){point->size,
                                 place->kind,
                                 ++point_count,
                                 place->line,
                                 (uint32_t)place->name_size,
                                 module.build,
                                 (uintptr_t)place->address - module.bias,
                                 place->key,
                                 *bucket};
    if (place->name)
        memcpy(texts, place->name, place->name_size - 1);
    memcpy(texts + place->name_size, place->file, file_size - 1);
    memcpy(texts + place->name_size + file_size, module.path, strlen(module.path) + 1);
    *bucket = (uint32_t)atomic_fetch_add(&session->header->definitions_size, point->size) + 1;
    return point->number;
}

static uint32_t obtain_point(struct place place)
{
    static const char too_many[] = "(too many names)";
    struct session *session = session_get();

    if (!session)
        return POINT_OVERFLOW;

    _Atomic uint32_t *bucket = bucket_of(&place);
    uint32_t number = find_point(session, &place, *bucket);
    if (number)
        return number;

    struct place overflow = {DEFINITION_MACRO, too_many, "", .name_size = sizeof too_many};
    int saved_errno = errno;
    sigset_t signals;
    session_lock(&signals);
    if (!point_count)
        add_point(session, &overflow);
    if (!(number = find_point(session, &place, *bucket)))
        number = point_count ? add_point(session, &place) : POINT_OVERFLOW;
    session_unlock(&signals);
    errno = saved_errno;
    return number;
}

uint32_t grmtrace_point(const char *name, const char *file, int line)
{
    return obtain_point((struct place){DEFINITION_MACRO, name, file ? file : "",
                                       name ? strnlen(name, MAX_TEXT) + 1 : 0, (uint32_t)line, 0,
                                       __builtin_return_address(0)});
}

uint32_t grmtrace_private_point(enum definition_kind kind, const char *name, size_t name_length,
                                const void *address)
{
    return obtain_point((struct place){kind, name, "", name ? MIN(name_length, MAX_TEXT) + 1 : 0, 0,
                                       (uintptr_t)address + (code_generation << 48), address});
}

void grmtrace_private_forget_code(void)
{
    code_generation++;
}

void grmtrace_private_define_comm(uint32_t comm, const int *members, int count)
{
    struct session *session = session_get();
    sigset_t signals;

    if (!session)
        return;
    session_lock(&signals);
    struct definition *definition = reserve(session, (size_t)count * sizeof(int32_t));

    if (definition) {
        int32_t *ranks = (int32_t *)(definition + 1);

        definition->kind = DEFINITION_COMM;
        definition->number = comm;
        definition->count = (uint32_t)count;
        for (int i = 0; i < count; i++)
            ranks[i] = members ? members[i] : i;
        session->header->definitions_size += definition->size;
    } else {
        session->header->lost++;
    }
    session_unlock(&signals);
}
