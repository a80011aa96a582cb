#include "grm/preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

const struct link_map *module_of(const void *address)
{
    struct dl_find_object found;

    return _dl_find_object((void *)address, &found) == 0 ? found.dlfo_link_map : NULL;
}

/* A library may have been loaded privately, out of RTLD_NEXT's sight, as Python does. It is then
 * among the dependencies of the one that is calling. */
any_function *find_next(const char *name, const void *caller)
{
    const struct link_map *module = module_of(caller);
    int saved_errno = errno;
    void *found = dlsym(RTLD_NEXT, name);

    if (!found && module && *module->l_name) {
        void *library = dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD);

        found = library ? dlsym(library, name) : NULL;
    }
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
