#include "grid/engine/sandbox.h"

#include "common/base/array.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/number.h"
#include "grid/task/door.h"
#include "grid/warden/guard.h"

#include <fcntl.h>
#include <grp.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <unistd.h>

#define OURS "/opt/rgma"
#define WARDEN "libexec/rgma-grid-warden"
/* Root's sandboxes are nobody's, who may be unable to reach the installation where it is. */
#define ROOTS_VIEW "/mnt"
enum { NOBODY = 65534, MAX_WORDS = 1000 };

/* Words with a zero byte after each. */
static void add(struct buffer *words, const char *text)
{
    size_t start = words->size;

    buffer_append(words, text, strlen(text) + 1);
    for (size_t i = start; i < words->size; i++)
        if (words->data[i] == ' ')
            words->data[i] = '\0';
}

static void share_system(struct buffer *words)
{
    static const char *const paths[] = {
        "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"};

    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char target[PATH_MAX] = "";
        bool is_link = readlink(paths[i], target, sizeof target - 1) > 0;

        add(words, is_link ? "--symlink" : "--ro-bind-try");
        add(words, is_link ? target : paths[i]);
        add(words, paths[i]);
    }
}

/* One by one, since the installation may share its folders with the owner's own files. */
static void share_ours(struct buffer *words, const char *prefix)
{
    static const char *const paths[] = {WARDEN,
                                        "bin/rgma-grid",
                                        "lib/librgmagrid.so.0",
                                        "lib/libgrmtrace.so.0",
                                        "lib/librgma.so.0",
                                        "lib/rgma-bundled"};

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        buffer_printf(words, "--ro-bind-try%c%s/%s%c" OURS "/%s%c", 0, prefix, paths[i], 0,
                      paths[i], 0);
}

static void describe(struct buffer *words, const char *prefix, struct needs limits,
                     const char *shared)
{
    char disk[200];

    add(words,
        "bwrap --unshare-all --unshare-user --disable-userns --cap-drop ALL --die-with-parent "
        "--new-session --as-pid-1 --hostname engine --proc /proc --dev /dev");
    share_system(words);
    share_ours(words, prefix);
    snprintf(disk, sizeof disk,
             "--size %" PRId64 " --tmpfs " SCRATCH " --size %" PRId64 " --tmpfs /dev/shm",
             limits.disk_megabytes << 20, limits.megabytes << 20);
    add(words, disk);
    for (int size; *shared; shared += size + (shared[size] == '\n')) {
        size = (int)strcspn(shared, "\n");
        buffer_printf(words, "--ro-bind%c%.*s%c%.*s%c", 0, size, shared, 0, size, shared, 0);
    }
    add(words,
        "--dir " SCRATCH "/work "
        "--remount-ro /dev --remount-ro / --chdir " SCRATCH "/work "
        "--clearenv --setenv HOME /tmp --setenv LANG C.UTF-8 --setenv " CONFINED_VARIABLE " 1 "
        "--setenv PATH " OURS "/bin:/usr/local/bin:/usr/bin:/bin "
        "--setenv LD_LIBRARY_PATH " OURS "/lib " OURS "/" WARDEN);
}

/* In a user namespace that has no nobody, root is an ordinary user already. */
static bool stop_being_root(const char *prefix)
{
    if (unshare(CLONE_NEWNS) < 0 || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) < 0 ||
        mount(prefix, ROOTS_VIEW, NULL, MS_BIND | MS_REC, NULL) < 0)
        return false;
    if (setresgid(NOBODY, NOBODY, NOBODY) < 0)
        return errno == EINVAL;
    return setgroups(0, NULL) == 0 && setresuid(NOBODY, NOBODY, NOBODY) == 0;
}

/* The descriptors first move out of each other's way. */
[[noreturn]] static void become_bubblewrap(char **argv, const char *prefix, int *fds, size_t count)
{
    int end = WARDEN_SOCKET + (int)count, nothing = open("/dev/null", O_RDWR);
    bool is_ready = dup2(nothing, STDIN_FILENO) >= 0 && dup2(nothing, STDOUT_FILENO) >= 0;

    for (size_t i = 0; i < count; i++)
        fds[i] = fcntl(fds[i], F_DUPFD, end);
    for (size_t i = 0; is_ready && i < count; i++)
        is_ready = dup2(fds[i], WARDEN_SOCKET + (int)i) >= 0;
    closefrom(end);
    if (is_ready && (geteuid() != 0 || stop_being_root(prefix)))
        execvp(argv[0], argv);
    dprintf(STDERR_FILENO, "rgma-grid: cannot run bwrap: %s\n", strerrordesc_np(errno));
    _exit(EXIT_FAILURE);
}

static int start(struct needs limits, const char *shared, const int *files, size_t count,
                 struct error *err)
{
    char prefix[PATH_MAX], *argv[MAX_WORDS] = {};
    int fds[1 + MAX_FILES], pair[2];
    struct buffer words = {};

    if (file_installed(prefix, WARDEN, err) < 0)
        return -1;
    prefix[strlen(prefix) - sizeof WARDEN] = '\0';
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_system(err, "cannot make a socket");
    describe(&words, geteuid() == 0 ? ROOTS_VIEW : prefix, limits, shared);
    for (size_t at = 0, i = 0; at < words.size && i + 1 < MAX_WORDS;
         at += strlen(words.data + at) + 1)
        argv[i++] = words.data + at;
    fds[0] = pair[1];
    for (size_t i = 0; i < count; i++)
        fds[1 + i] = files[i];

    pid_t pid = words.failed || !argv[0] ? -1 : fork();
    if (pid == 0)
        become_bubblewrap(argv, prefix, fds, 1 + count);
    if (pid < 0) {
        error_system(err, "cannot start a process");
        close(pair[0]);
    }
    close(pair[1]);
    buffer_free(&words);
    return pid < 0 ? -1 : pair[0];
}

struct stream *sandbox_start(struct needs limits, struct confinement confinement, const int *files,
                             size_t count, const struct stream_handlers *handlers, void *context,
                             struct error *err)
{
    struct stream *warden =
        stream_open(start(limits, confinement.shared, files, count, err), handlers, context, err);

    if (warden)
        stream_say(warden, PACKET_LIMITS, 0, "iiiii", limits.cores, limits.megabytes,
                   limits.disk_megabytes, limits.seconds, confinement.processes);
    return warden;
}

struct trial {
    int64_t status;
    bool is_over;
    struct error *err;
};

static void note_outcome(void *context, struct packet packet)
{
    struct trial *trial = context;
    struct fields fields = fields_of(packet);

    if (packet.type == PACKET_STDERR)
        packet_as_error(packet, trial->err);
    else if (packet.type == PACKET_EXIT)
        fields_read(&fields, "i", &trial->status);
}

static void end_trial(void *trial, struct fields)
{
    ((struct trial *)trial)->is_over = true;
}

int sandbox_try(struct confinement confinement, struct error *err)
{
    static const struct stream_handlers handlers = {note_outcome, .end = end_trial};
    struct trial trial = {-1, false, err};
    struct stream *warden =
        sandbox_start((struct needs){1, 64, 1, 10}, confinement, NULL, 0, &handlers, &trial, err);

    if (warden) {
        error_set(err, "it needs bubblewrap 0.8 or later, and user namespaces");
        stream_say(warden, PACKET_START, 0, "iit", INT64_C(1), INT64_C(1), "true");
    }
    while (warden && !trial.is_over)
        event_base_loop(loop_base(), EVLOOP_ONCE);
    stream_close(warden);
    return trial.status ? error_prefix(err, "this machine cannot confine tasks") : 0;
}
