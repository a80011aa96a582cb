/* Preloaded into every process of a job. It links no MPI: at the first call it sees which one the
 * program has, and from then on each call is one jump to the wrappers built for that.
 *
 * MPIs disagree on the types of handles, but every argument is an integer or a pointer, and each
 * of those is passed in a whole register or stack slot. */
#include "grm/mpi/dispatch.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static any_function *_Atomic targets[CALL_COUNT];
static pthread_once_t once = PTHREAD_ONCE_INIT;

/* The wrappers lie beside this library. */
static any_function *const *load_wrappers(void)
{
    char path[PATH_MAX];
    Dl_info self;

    if (!dlopen(OPENMPI_SONAME, RTLD_LAZY | RTLD_NOLOAD) || !dladdr(&once, &self))
        return NULL;

    const char *slash = strrchr(self.dli_fname, '/');
    snprintf(path, sizeof path, "%.*slibgrm-openmpi.so",
             slash ? (int)(slash + 1 - self.dli_fname) : 0, self.dli_fname);

    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    wrappers_getter *get = library ? (wrappers_getter *)dlsym(library, WRAPPERS_SYMBOL) : NULL;
    return get ? get() : NULL;
}

/* The program's own MPI may have been loaded privately, out of RTLD_NEXT's sight. It is then among
 * the dependencies of whichever library is calling. */
static const void *first_caller;

static any_function *find_untraced(const char *name)
{
    void *found = dlsym(RTLD_NEXT, name);
    Dl_info caller;

    if (!found && dladdr(first_caller, &caller)) {
        void *library = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);

        found = library ? dlsym(library, name) : NULL;
    }
    return (any_function *)found;
}

static void fill_targets(void)
{
    any_function *const *wrappers = load_wrappers();

    if (!wrappers)
        dprintf(STDERR_FILENO,
                "grm: MPI calls are not traced: this program's MPI is not %s (Open MPI)\n",
                OPENMPI_SONAME);
    for (enum call call = 0; call < CALL_COUNT; call++)
        targets[call] = wrappers ? wrappers[call] : find_untraced(call_name(call));
}

__attribute__((noinline, cold)) static any_function *resolve(enum call call, const void *caller)
{
    first_caller = caller;
    pthread_once(&once, fill_targets);
    return targets[call];
}

#define WORD(name) intptr_t name
#define CALL(name, parameters) \
    __attribute__((visibility("default"))) int MPI_##name PARAMETERS(WORD, parameters); \
    int MPI_##name PARAMETERS(WORD, parameters) \
    { \
        any_function *target = atomic_load_explicit(&targets[CALL_##name], memory_order_acquire); \
        if (__builtin_expect(!target, 0)) \
            target = resolve(CALL_##name, __builtin_return_address(0)); \
        return ((int(*) PARAMETERS(WORD, parameters))target)parameters; \
    }
#include "grm/mpi/calls.h"
