#include "test/faults/inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct fault_plan *_Atomic own_fault_plan;
static const char *target;
static thread_local __attribute__((tls_model("initial-exec"))) bool is_spared;

struct fault_plan *fault_plan_map(const char *path)
{
    int fd = open(path, O_RDWR | O_CREAT, 0600);
    struct fault_plan *plan =
        ftruncate(fd, sizeof *plan) < 0
            ? MAP_FAILED
            : mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

    if (plan == MAP_FAILED)
        abort();
    close(fd);
    return plan;
}

__attribute__((constructor)) static void read_environment(void)
{
    const char *path = getenv("FAULT_PLAN"), *at = getenv("FAULT_AT");
    struct fault_plan *plan = path ? fault_plan_map(path) : NULL;

    if (plan && at)
        plan->first = plan->last = strtol(at, NULL, 10);
    target = getenv("FAULT_IN");
    own_fault_plan = plan;
}

static bool is_in_target(void *caller)
{
    struct dl_find_object found;

    if (_dl_find_object(caller, &found) != 0)
        return false;

    const char *library = basename(found.dlfo_link_map->l_name);
    return *library ? !strncmp(library, target, strlen(target))
                    : !strcmp(program_invocation_short_name, target);
}

static bool must_fail(void *caller)
{
    struct fault_plan *plan = own_fault_plan;

    if (!plan || is_spared || (target && !is_in_target(caller)))
        return false;

    int64_t number = ++plan->calls;
    return number >= plan->first && number <= plan->last;
}

/* The test is to hear of each failure, and no disk is behind a pipe. */
static bool is_on_disk(intptr_t fd)
{
    struct stat file;

    return (int)fd > STDERR_FILENO && fstat((int)fd, &file) == 0 && S_ISREG(file.st_mode);
}

/* A sanitizer calls this in each new thread, and cannot go on if its allocations fail. */
__attribute__((visibility("default"))) int pthread_getattr_np(pthread_t th, pthread_attr_t *attr)
{
    is_spared = true;

    int cause = ((typeof(pthread_getattr_np) *)dlsym(RTLD_NEXT, "pthread_getattr_np"))(th, attr);
    is_spared = false;
    return cause;
}

/* Each of these calls passes at most six words, and returns one. */
#define WORDS intptr_t a, intptr_t b, intptr_t c, intptr_t d, intptr_t e, intptr_t f
#define FAILING_IF(applies, name, cause, failure) \
    __attribute__((visibility("default"))) intptr_t failing_##name(WORDS) __asm__(#name); \
    intptr_t failing_##name(WORDS) \
    { \
        static intptr_t (*_Atomic real)(WORDS); \
        if ((applies) && must_fail(__builtin_return_address(0))) { \
            errno = cause; \
            return failure; \
        } \
        if (!real) \
            real = (intptr_t (*)(WORDS))dlsym(RTLD_NEXT, #name); \
        return real(a, b, c, d, e, f); \
    }
#define FAILING(name, cause, failure) FAILING_IF(true, name, cause, failure)
#define WRITING(name, cause) FAILING_IF(is_on_disk(a), name, cause, -1)

FAILING(malloc, ENOMEM, 0)
FAILING(calloc, ENOMEM, 0)
FAILING(realloc, ENOMEM, 0)
FAILING(reallocarray, ENOMEM, 0)
FAILING(strdup, ENOMEM, 0)
FAILING(vasprintf, ENOMEM, -1)
FAILING(mmap, ENOMEM, -1)
FAILING(mprotect, ENOMEM, -1)
FAILING(pthread_create, EAGAIN, EAGAIN)
FAILING(socket, EMFILE, -1)
FAILING(memfd_create, EMFILE, -1)
FAILING(mkostemp, EMFILE, -1)
FAILING(connect, ENOBUFS, -1)
FAILING(send, ECONNRESET, -1)
FAILING(sendmsg, ECONNRESET, -1)
WRITING(write, ENOSPC)
WRITING(pwrite, ENOSPC)
WRITING(pwrite64, ENOSPC)
WRITING(ftruncate, ENOSPC)
WRITING(fdatasync, EIO)
