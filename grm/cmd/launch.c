#include "grm/cmd/launch.h"

#include "common/base/file.h"
#include "common/web/desktop.h"
#include "grm/mpi/names.h"
#include "grm/trace/arena.h"

#include <libgen.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

void launch_prepare(struct launch *launch)
{
    static const int others[] = {SIGCHLD, SIGQUIT, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGURG};

    *launch = (struct launch){.relayed = stop_signals()};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        sigaddset(&launch->relayed, others[i]);

    /* A closed pipe or a limit on file size must not end the tracing. */
    sigset_t blocked = launch->relayed;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, &launch->original_mask);
    signal(SIGCHLD, SIG_DFL);
}

static bool extend_variable(const char *name, const char *separator, const char *addition)
{
    const char *present = getenv(name);
    struct buffer value = {0};

    buffer_printf(&value, "%s%s%s", present ? present : "", present && *present ? separator : "",
                  addition);

    bool done = !value.failed && setenv(name, buffer_text(&value), true) == 0;
    buffer_free(&value);
    return done;
}

/* LD_PRELOAD cannot hold a path with a space, but the library search path can. */
static bool add_preload(char *path)
{
    if (!strchr(path, ' '))
        return extend_variable("LD_PRELOAD", ":", path);
    return extend_variable("LD_PRELOAD", ":", strrchr(path, '/') + 1) &&
           extend_variable("LD_LIBRARY_PATH", ":", dirname(path));
}

static int allow_other_hosts(const char *ticket, struct error *err)
{
    char program[PATH_MAX], options[PATH_MAX];

    if (file_installed(program, MONITOR_PROGRAM, err) < 0 ||
        file_installed(options, "share/grm/openmpi.conf", err) < 0)
        return -1;
    if (setenv(TICKET_VARIABLE, ticket, true) < 0 ||
        setenv(MONITOR_PROGRAM_VARIABLE, program, true) < 0 ||
        !extend_variable(OPENMPI_OPTIONS_VARIABLE, ",", options))
        return error_no_memory(err);
    return 0;
}

static int instrument(struct instrumentation how, bool on_llvm, struct error *err)
{
    char path[PATH_MAX], runtime[PATH_MAX];

    if (file_installed(path, "lib/grm/libgrm-preload.so", err) < 0 ||
        (on_llvm && openmp_runtime(runtime, err) < 0))
        return -1;
    if (strchr(path, ':'))
        return error_set(err, "cannot preload %s: install it where the path has no colon", path);
    /* AddressSanitizer would otherwise end any program that has a library preloaded. */
    if (!add_preload(path) || (on_llvm && !add_preload(runtime)) ||
        !extend_variable("ASAN_OPTIONS", ":", "verify_asan_link_order=0") ||
        setenv(MONITOR_VARIABLE, how.monitor, true) < 0 || setenv("GRM_JOB", how.job, true) < 0)
        return error_no_memory(err);
    return how.ticket ? allow_other_hosts(how.ticket, err) : 0;
}

int launch_start(struct launch *launch, const struct options *options,
                 struct instrumentation instrumentation, struct error *err)
{
    char **argv = options->operands;
    posix_spawnattr_t attributes;

    if (instrument(instrumentation, openmp_should_switch(options->openmp, argv), err) < 0)
        return EXIT_OWN_FAILURE;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &launch->original_mask);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

    int cause = posix_spawnp(&launch->pid, argv[0], NULL, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    if (!cause)
        return 0;
    error_set(err, "%s: %s", argv[0], cause == ENOENT ? "command not found" : strerror(cause));
    return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

int launch_wait(struct launch *launch, int64_t patience)
{
    struct timespec timeout = clock_timespec(patience);
    siginfo_t info;
    int status;

    while (waitpid(launch->pid, &status, WNOHANG) == 0) {
        int number = sigtimedwait(&launch->relayed, &info, &timeout);

        if (number < 0)
            return -1;

        /* The terminal has sent Ctrl-C to the command too, and a second one makes mpirun rash. */
        bool from_keyboard = (number == SIGINT || number == SIGQUIT) && info.si_code == SI_KERNEL;

        launch->told_to_stop |= number == SIGTERM || number == SIGHUP;
        if (number != SIGCHLD && !from_keyboard)
            kill(launch->pid, number);
    }
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}
