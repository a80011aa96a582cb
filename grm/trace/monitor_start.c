#include "grm/trace/monitor_start.h"

#include "common/base/array.h"
#include "common/base/socket.h"
#include "grm/trace/arena.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum { STACK_SIZE = 128 << 10 };

/* So no preload reaches it. */
static const char *const inherited[] = {
    (TICKET_VARIABLE "="), "LD_LIBRARY_PATH=", "TMPDIR=",   "X509_USER_PROXY=",
    "X509_CERT_DIR=",      "RGMA_TOKEN_FILE=", "TRUSTFILE="};
static char *environment[COUNT_OF(inherited) + 1], *program;

void monitor_read_environment(void)
{
    size_t count = 0;

    if (!secure_getenv(TICKET_VARIABLE))
        return;
    program = secure_getenv(MONITOR_PROGRAM_VARIABLE);
    for (size_t i = 0; i < COUNT_OF(inherited); i++) {
        char **entry = environ;

        while (*entry && strncmp(*entry, inherited[i], strlen(inherited[i])) != 0)
            entry++;
        if (*entry)
            environment[count++] = *entry;
    }
}

/* This is a process of its own, with the program's memory but copies of its descriptors. Its
 * signals are all blocked, as the monitor's stay. It ends at once, so the monitor is nobody's
 * child. */
static int spawn(void *listener)
{
    cpu_set_t all;

    memset(&all, 0xff, sizeof all);
    sched_setaffinity(0, sizeof all, &all);
    setsid();
    dup2(*(int *)listener, MONITOR_LISTENER);
    fcntl(MONITOR_LISTENER, F_SETFD, 0);
    closefrom(MONITOR_LISTENER + 1);
    for (int fd = 0; fd < MONITOR_LISTENER; fd++) {
        close(fd);
        open("/dev/null", O_RDWR);
    }
    _exit(posix_spawn(NULL, program, NULL, NULL, (char *[]){program, NULL}, environment));
}

/* Whoever gets the name starts the monitor. The helper sends no SIGCHLD, and no wait() sees it. */
bool monitor_start(const char *name)
{
    int listener = program ? socket_listen(name, SOCK_SEQPACKET) : -1, status = 0;

    if (listener < 0)
        return program && errno == EADDRINUSE;

    char *stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    pid_t helper = stack == MAP_FAILED
                       ? -1
                       : clone(spawn, stack + STACK_SIZE, CLONE_VM | CLONE_VFORK, &listener);
    int cause = helper < 0 || waitpid(helper, &status, __WCLONE) < 0 ? errno : WEXITSTATUS(status);

    munmap(stack, STACK_SIZE);
    close(listener);
    errno = cause;
    return !cause;
}
