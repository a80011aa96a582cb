#include "grm/trace/session.h"

#include "common/base/socket.h"
#include "grm/trace/counter.h"
#include "grm/trace/monitor_start.h"
#include "grm/trace/recorder.h"

#include <fcntl.h>
#include <grmtrace.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

bool grmtrace_private_uses_counter;
_Atomic uint8_t *grmtrace_private_muted;

static _Atomic enum { UNTRIED, ATTACHED, UNTRACED } state;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct session current;
static struct sockaddr_un monitor_address;
static socklen_t monitor_address_size;
static char monitor_name[sizeof monitor_address.sun_path];

void session_lock(sigset_t *saved)
{
    sigset_t all;

    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, saved);
    pthread_mutex_lock(&lock);
}

void session_unlock(const sigset_t *saved)
{
    pthread_mutex_unlock(&lock);
    pthread_sigmask(SIG_SETMASK, saved, NULL);
}

/* Growing a file past its limit would raise SIGXFSZ, and address space may be the program's need.
 */
static size_t affordable_size(void)
{
    struct rlimit file, space;
    size_t size = ARENA_MAX_SIZE;

    getrlimit(RLIMIT_FSIZE, &file);
    getrlimit(RLIMIT_AS, &space);
    while (size > file.rlim_cur || size > space.rlim_cur / 16)
        size /= 2;
    return size;
}

bool session_open_range(struct session *session, size_t offset, size_t size)
{
    size_t start = offset & ~(size_t)(getpagesize() - 1);

    return mprotect(session->base + start, offset + size - start, PROT_READ | PROT_WRITE) == 0;
}

/* Most of it stays inaccessible, or mlockall() would fill it with real memory. */
static bool map_arena(struct session *session, int memfd)
{
    size_t size = affordable_size();

    errno = EFBIG;
    if (size < ARENA_MIN_SIZE || ftruncate(memfd, (off_t)size) < 0 ||
        fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL) < 0)
        return false;

    char *base = mmap(NULL, size, PROT_NONE, MAP_SHARED | MAP_NORESERVE, memfd, 0);
    if (base == MAP_FAILED)
        return false;
    madvise(base, size, MADV_DONTDUMP);
    *session =
        (struct session){base, (struct arena_header *)base, arena_layout(size), .thread_count = 1};
    session->chunks_end = session->layout.chunks;
    session->definitions_end = session->layout.definitions;
    return session_open_range(session, 0, ARENA_HEADER_SIZE);
}

/* A child keeps its parent's points, whose numbers its call sites remember. The parent may be
 * adding more meanwhile, so the size is the one noted at the fork. */
static size_t size_at_fork;

static bool fill_arena(struct session *session, const struct session *parent)
{
    struct arena_header *header = session->header;

    header->magic = ARENA_MAGIC;
    header->address = (uintptr_t)session->base;
    header->inherited_size = size_at_fork;
    header->definitions_size = size_at_fork;
    header->start_ticks = recorder_ticks();
    header->pid = getpid();
    header->uses_counter = grmtrace_private_uses_counter;
    header->world = parent->header ? parent->header->world : 0;
    header->rank = RECORD_NONE;
    memccpy(header->program, program_invocation_short_name, '\0', sizeof header->program - 1);
    if (!parent->base || !size_at_fork)
        return true;
    errno = EFBIG;
    if (size_at_fork > session->layout.chunks - session->layout.definitions ||
        !session_open_range(session, session->layout.definitions, size_at_fork))
        return false;
    memcpy(session->base + session->layout.definitions, parent->base + parent->layout.definitions,
           size_at_fork);
    return true;
}

static int connect_to_monitor(int flags)
{
    static const struct timeval patience = {.tv_sec = SESSION_PATIENCE / SECOND};
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0);

    if (fd >= 0 && (setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) < 0 ||
                    connect(fd, (struct sockaddr *)&monitor_address, monitor_address_size) < 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

bool session_ring_bell(void)
{
    int fd = connect_to_monitor(SOCK_NONBLOCK);

    return fd >= 0 ? close(fd) == 0 : errno != ECONNREFUSED;
}

static bool send_descriptors(int connection, const int fds[2])
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))] = {0};
    struct iovec byte = {"", 1};
    struct msghdr message = {.msg_iov = &byte,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);

    *rights = (struct cmsghdr){CMSG_LEN(2 * sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), fds, 2 * sizeof(int));
    /* Anyone can take an abstract name once the monitor has left it. */
    errno = EACCES;
    return socket_peer(connection).uid == getuid() &&
           sendmsg(connection, &message, MSG_NOSIGNAL) > 0;
}

/* A monitor that is about to end still has its name, but refuses callers. */
static int connect_or_start_monitor(void)
{
    int64_t deadline = clock_monotonic() + SESSION_PATIENCE;
    int fd = connect_to_monitor(0);

    for (int attempt = 0; fd < 0 && errno == ECONNREFUSED && clock_monotonic() < deadline &&
                          monitor_start(monitor_name);
         attempt++) {
        clock_sleep(attempt * MILLISECOND);
        fd = connect_to_monitor(0);
    }
    return fd;
}

static bool hand_over(int memfd)
{
    int fds[2] = {memfd, (int)syscall(SYS_pidfd_open, getpid(), 0)};
    int connection = fds[1] < 0 ? -1 : connect_or_start_monitor();
    bool sent = connection >= 0 && send_descriptors(connection, fds);
    int cause = errno;

    close(connection);
    close(fds[1]);
    errno = cause;
    return sent;
}

/* Not through stdio, whose locks and buffers are the program's. */
static void warn(int cause)
{
    char line[400];
    int size = snprintf(
        line, sizeof line, "grm: %.200s (%d) is not traced: %s\n", program_invocation_short_name,
        getpid(), cause == ECONNREFUSED ? "its job's monitor has ended" : strerrordesc_np(cause));

    if (write(STDERR_FILENO, line, (size_t)size) < 0)
        return;
}

static bool attach(void)
{
    struct session parent = current;

    grmtrace_private_uses_counter = counter_is_trusted();
    current = (struct session){0};

    int memfd = memfd_create("grm", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    bool attached = memfd >= 0 && map_arena(&current, memfd) && fill_arena(&current, &parent) &&
                    hand_over(memfd);
    if (!attached)
        warn(errno);
    if (!attached && current.base)
        munmap(current.base, current.layout.size);
    close(memfd);
    grmtrace_private_muted = attached ? arena_muted(current.header) : NULL;
    if (parent.base)
        munmap(parent.base, parent.layout.size);
    return attached;
}

static void read_environment(void)
{
    const char *name = secure_getenv(MONITOR_VARIABLE);

    if (monitor_address_size || !name || !*name)
        return;
    monitor_address_size = socket_address(&monitor_address, name);
    memccpy(monitor_name, name, '\0', sizeof monitor_name - 1);
    monitor_read_environment();
}

struct session *session_get(void)
{
    if (state == UNTRIED) {
        int saved_errno = errno;
        sigset_t signals;

        session_lock(&signals);
        read_environment();
        if (state == UNTRIED)
            state = monitor_address_size && attach() ? ATTACHED : UNTRACED;
        session_unlock(&signals);
        errno = saved_errno;
    }
    return state == ATTACHED && current.header ? &current : NULL;
}

void grmtrace_private_join(int64_t world, int rank, bool concurrent)
{
    struct session *session = session_get();

    if (session) {
        session->header->concurrent = concurrent;
        session->header->world = world;
        session->header->rank = rank;
    }
}

void grmtrace_set_rank(int rank)
{
    struct session *session = session_get();

    if (session)
        session->header->rank = rank;
}

static THREAD_LOCAL sigset_t signals_at_fork;

static void before_fork(void)
{
    session_lock(&signals_at_fork);
    if (state == ATTACHED)
        size_at_fork = current.header->definitions_size;
}

static void after_fork(void)
{
    session_unlock(&signals_at_fork);
}

/* The child gets an arena of its own, if it ever records. */
static void after_fork_in_child(void)
{
    grmtrace_private_ring = NULL;
    if (state == ATTACHED)
        state = UNTRIED;
    after_fork();
}

/* The environment is read now, since the program may clear it before its first event. */
__attribute__((constructor)) static void start(void)
{
    read_environment();
    if (monitor_address_size)
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void wait_for_delivery(void)
{
    struct timespec deadline = clock_timespec(clock_monotonic() + SESSION_PATIENCE);

    while (!current.header->delivered &&
           (syscall(SYS_futex, &current.header->delivered, FUTEX_WAIT_BITSET, 0, &deadline, NULL,
                    FUTEX_BITSET_MATCH_ANY) == 0 ||
            errno == EINTR))
        continue;
}

/* Schedulers kill whatever remains when a job ends, so wait for the events to leave the host. */
__attribute__((destructor)) static void finish(void)
{
    if (state != ATTACHED || current.header->pid != getpid())
        return;

    current.header->exited = true;
    if (!session_ring_bell())
        return;

    uint32_t progress;
    do {
        progress = current.header->progress;
        wait_for_delivery();
    } while (!current.header->delivered && current.header->progress != progress);
}
