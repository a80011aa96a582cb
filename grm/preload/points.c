/* The cache of points by address. */
#include "grm/preload/preload.h"

#include <dlfcn.h>
#include <string.h>

enum { PROBES = 16, SLOTS = (1 << POINT_CACHE_BITS) + PROBES };

/* Marks an entry that is being filled, or whose code is gone. */
#define TAKEN ((const void *)1)

struct cached_point point_cache[SLOTS];
static atomic_bool has_library_code;

uint32_t point_search(const char *name, const void *address, size_t slot)
{
    struct cached_point *entry = &point_cache[slot], *end = entry + PROBES;
    const void *held = NULL;

    for (; entry < end && (held = entry->address); entry++)
        if (held == address && entry->name == name)
            return entry->point;

    uint32_t point = grmtrace_private_point(name ? DEFINITION_CALL : DEFINITION_FUNCTION, name,
                                            name ? strlen(name) : 0, address);
    const struct link_map *module = module_of(address);
    if (module && *module->l_name)
        has_library_code = true;
    if (module && !held && atomic_compare_exchange_strong(&entry->address, &held, TAKEN)) {
        entry->name = name;
        entry->point = point;
        entry->address = address;
    }
    return point;
}

/* The next library may be put at the same addresses. */
EXPORT int dlclose(void *handle)
{
    int status = ((int (*)(void *))dlsym(RTLD_NEXT, "dlclose"))(handle);

    for (size_t i = 0; has_library_code && i < SLOTS; i++) {
        const void *address = point_cache[i].address;

        if (address > TAKEN && !module_of(address)) {
            point_cache[i].address = TAKEN;
            grmtrace_private_forget_code();
        }
    }
    return status;
}
