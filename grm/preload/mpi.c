/* MPI's C functions. At the first call this sees which MPI the program has, and loads the wrappers
 * that were built for that.
 *
 * Fortran bindings and other tools call the PMPI_ names, so those are traced too, unless it is MPI
 * itself or a wrapper that calls. MPIs disagree on the types of handles, but every argument is an
 * integer or a pointer, and each of those is passed in a whole register or stack slot. */
#include "grm/mpi/names.h"
#include "grm/mpi/parameters.h"
#include "grm/preload/preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct mpi_function {
    const char *profiling_name;
    any_function *_Atomic real; /* set last */
    any_function *wrapper;      /* NULL if it is not traced */
    any_function *other;        /* what the MPI_ name leads to instead, such as another tool */
};

THREAD_LOCAL const void *first_caller;

static struct dl_find_object library; /* the program's MPI */
static void *wrappers;

static const char *soname_of(const struct link_map *module)
{
    uintptr_t strings = 0, offset = 0;

    for (const ElfW(Dyn) *entry = module->l_ld; entry->d_tag != DT_NULL; entry++) {
        strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
        offset = entry->d_tag == DT_SONAME ? entry->d_un.d_val : offset;
    }
    return offset ? (const char *)(strings + offset) : basename(module->l_name);
}

/* The wrappers lie beside this library. */
static void load_wrappers(any_function *real)
{
    const char *own = module_of(&wrappers)->l_name;
    char path[PATH_MAX];

    if (_dl_find_object((void *)real, &library) != 0)
        return;

    const char *soname = soname_of(library.dlfo_link_map);
    snprintf(path, sizeof path, "%.*s" WRAPPERS_PREFIX "%s", (int)(basename(own) - own), own,
             soname);
    if (access(path, F_OK) < 0)
        dprintf(STDERR_FILENO, "grm: MPI calls are not traced: " NO_WRAPPERS "\n", soname);
    else if (!(wrappers = dlopen(path, RTLD_NOW | RTLD_LOCAL)))
        dprintf(STDERR_FILENO, "grm: MPI calls are not traced: %s\n", dlerror());
}

/* A stand-in for MPI, for running on one process, has no PMPI_ names. */
__attribute__((noinline, cold)) static void resolve(struct mpi_function *function,
                                                    const void *caller)
{
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    const char *name = function->profiling_name + 1;
    int saved_errno = errno;
    char wrapper[100];

    pthread_mutex_lock(&lock);
    any_function *real = find_next(function->profiling_name, caller);
    any_function *next = real ? find_next(name, caller) : need_next(name, caller);

    if (real && !library.dlfo_link_map)
        load_wrappers(real);
    snprintf(wrapper, sizeof wrapper, "traced_%s", name + strlen("MPI_"));
    function->wrapper = wrappers ? (any_function *)dlsym(wrappers, wrapper) : NULL;
    function->other = next && module_of((void *)next) != library.dlfo_link_map ? next : NULL;
    function->real = real ? real : next;
    dlerror();
    pthread_mutex_unlock(&lock);
    errno = saved_errno;
}

/* During a call, only MPI's parts and the program's callbacks can make another. */
static bool is_part_of_mpi(const void *caller)
{
    const struct link_map *module = module_of(caller);

    return module && strstr(basename(module->l_name), "mca_");
}

struct outer {
    uint32_t call;
    const void *first_caller;
};

static inline any_function *enter(struct mpi_function *function, bool profiling, const void *caller)
{
    if (__builtin_expect(!atomic_load_explicit(&function->real, memory_order_acquire), 0))
        resolve(function, caller);
    if (__builtin_expect(!profiling && function->other, 0)) {
        first_caller = first_caller ? first_caller : caller;
        return function->other;
    }
    if (!function->wrapper || (caller >= library.dlfo_map_start && caller < library.dlfo_map_end) ||
        (grmtrace_private_call && !first_caller && (profiling || is_part_of_mpi(caller))))
        return function->real;
    grmtrace_private_call =
        point_at(function->profiling_name + 1, first_caller ? first_caller : caller);
    first_caller = NULL;
    return function->wrapper;
}

#define WORD(name) intptr_t name
#define FORWARD(target, parameters) ((int(*) PARAMETERS(WORD, parameters))(target)) parameters

/* The first test is for the wrappers' own calls, which are half of all. */
#define ENTRY(symbol, function, profiling, parameters) \
    EXPORT int symbol PARAMETERS(WORD, parameters) \
    { \
        struct outer outer = {grmtrace_private_call, first_caller}; \
        any_function *real = atomic_load_explicit(&(function).real, memory_order_acquire); \
        if (profiling && outer.call && !outer.first_caller && real) \
            return FORWARD(real, parameters); \
        int result = FORWARD(enter(&(function), profiling, CALLER), parameters); \
        grmtrace_private_call = outer.call; \
        first_caller = outer.first_caller; \
        return result; \
    }

#define CALL(name, parameters) \
    static struct mpi_function JOIN(call_, name) = {.profiling_name = "PMPI_" QUOTE(name)}; \
    ENTRY(JOIN(MPI_, name), JOIN(call_, name), false, parameters) \
    ENTRY(JOIN(PMPI_, name), JOIN(call_, name), true, parameters)
#include "grm/mpi/calls.h"
