#include "grm/preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

const struct link_map *module_of(const void *address)
{
    struct dl_find_object found;

    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

/* In a loaded library or its dependencies. One that has it then stays loaded. */
static void *find_through(const char *path, const char *name)
{
    void *library = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = library ? dlsym(library, name) : NULL;

    if (library && !found)
        dlclose(library);
    return found;
}

struct search {
    size_t passed, wanted; /* counted from the preload */
    char path[PATH_MAX];
};

static int take_path(struct dl_phdr_info *module, size_t, void *context)
{
    struct search *search = context;

    if ((!search->passed && strcmp(module->dlpi_name, module_of(point_cache)->l_name) != 0) ||
        search->passed++ < search->wanted)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", module->dlpi_name);
    return 1;
}

/* The list is walked anew for each library, since dlopen() may not be called during the walk. */
static void *find_in_any_later_library(const char *name)
{
    struct search search = {.wanted = 1};
    void *found = NULL;

    for (; !found && dl_iterate_phdr(take_path, &search); search.wanted++, search.passed = 0)
        found = find_through(search.path, name);
    return found;
}

/* A library may have been loaded privately, out of RTLD_NEXT's sight, as Python does. It is then
 * among the dependencies of the one that is calling, unless a tail call has hidden that one. */
any_function *find_next(const char *name, const void *caller)
{
    const struct link_map *module = module_of(caller);
    int saved_errno = errno;
    void *found = dlsym(RTLD_NEXT, name);

    if (!found && module)
        found = find_through(module->l_name, name);
    if (!found && caller)
        found = find_in_any_later_library(name);
    dlerror();
    errno = saved_errno;
    return (any_function *)found;
}

static int fail(void)
{
    return -1;
}

any_function *need_next(const char *name, const void *caller)
{
    any_function *found = find_next(name, caller);

    if (!found)
        dprintf(STDERR_FILENO, "grm: this program calls %s, which none of its libraries has\n",
                name);
    return found ? found : (any_function *)fail;
}
