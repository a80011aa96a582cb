#include "grid/warden/guard.h"

#include "common/base/array.h"
#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/number.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* What the kernel keeps for a file, however small. */
#define INODE_SIZE 1024

/* The owner's keys are not behind any namespace, nor is a virtual machine's host. The others hold
 * memory that no process shows. */
static int forbid_calls(struct error *err)
{
    static const int calls[] = {
        SCMP_SYS(add_key),        SCMP_SYS(request_key),  SCMP_SYS(keyctl),
        SCMP_SYS(memfd_create),   SCMP_SYS(memfd_secret), SCMP_SYS(shmget),
        SCMP_SYS(msgget),         SCMP_SYS(semget),       SCMP_SYS(bpf),
        SCMP_SYS(io_uring_setup), SCMP_SYS(userfaultfd),  SCMP_SYS(perf_event_open)};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    int status = filter ? seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket),
                                           1, SCMP_A0(SCMP_CMP_MASKED_EQ, UINT32_MAX, AF_VSOCK))
                        : -ENOMEM;

    for (size_t i = 0; status == 0 && i < COUNT_OF(calls); i++)
        status = seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), calls[i], 0);
    if (status == 0)
        status = seccomp_load(filter);
    seccomp_release(filter);
    errno = -status;
    return status ? error_system(err, "cannot filter system calls") : 0;
}

static bool limit(int resource, int64_t most)
{
    struct rlimit present;

    getrlimit(resource, &present);
    present.rlim_cur = present.rlim_max = MIN(present.rlim_max, (rlim_t)most);
    return setrlimit(resource, &present) == 0;
}

/* If the machine runs out of memory between two looks, the kernel kills a task first. */
int guard_raise(struct guard *guard, struct error *err)
{
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    int status = file_write(fd, "1000", 4, err);

    file_close(fd);
    guard->looked = clock_monotonic();
    setpriority(PRIO_PROCESS, 0, 10);
    if (status < 0 || !limit(RLIMIT_NPROC, guard->processes + 1) || !limit(RLIMIT_CORE, 0) ||
        !limit(RLIMIT_NOFILE, 4096) || !limit(RLIMIT_MSGQUEUE, 0))
        return error_system(err, "cannot set the task's limits");
    return forbid_calls(err);
}

static int64_t kilobytes_at(const char *text, const char *label)
{
    const char *line = strstr(text, label);

    return line ? strtoll(line + strlen(label), NULL, 10) : 0;
}

/* `share` counts each page once among those who share it, which takes longer. */
static int64_t memory_of(int processes, const char *pid, bool share)
{
    char path[NAME_MAX + 20], text[4096] = "";

    snprintf(path, sizeof path, "%s/%s", pid, share ? "smaps_rollup" : "status");

    int fd = openat(processes, path, O_RDONLY | O_CLOEXEC);
    bool is_read = read(fd, text, sizeof text - 1) > 0;
    file_close(fd);
    if (share && !is_read)
        return memory_of(processes, pid, false);
    return 1024 * (kilobytes_at(text, share ? "\nPss_Anon:" : "\nRssAnon:") +
                   kilobytes_at(text, share ? "\nPss_Shmem:" : "\nRssShmem:") +
                   kilobytes_at(text, share ? "\nSwapPss:" : "\nVmSwap:"));
}

static int64_t files_in(const char *folder)
{
    struct statvfs disk = {};

    statvfs(folder, &disk);
    return (int64_t)((disk.f_blocks - disk.f_bfree) * disk.f_frsize +
                     (disk.f_files - disk.f_ffree) * INODE_SIZE);
}

static int64_t memory_in_all(bool share)
{
    int64_t size = files_in(SCRATCH) + files_in("/dev/shm");
    DIR *processes = opendir("/proc");

    for (struct dirent *entry; processes && (entry = readdir(processes));)
        if (*entry->d_name >= '1' && *entry->d_name <= '9')
            size += memory_of(dirfd(processes), entry->d_name, share);
    if (processes)
        closedir(processes);
    return size;
}

int guard_look(struct guard *guard, struct error *err)
{
    int64_t now = clock_monotonic(), most = guard->limits.megabytes << 20;

    guard->ran += guard->is_paused ? 0 : now - guard->looked;
    guard->looked = now;
    if (guard->is_paused)
        kill(-1, SIGSTOP);
    if (guard->ran / SECOND >= guard->limits.seconds)
        return error_set(err, "the task has reached its limit of %" PRId64 " s",
                         guard->limits.seconds);
    if (memory_in_all(false) > most && memory_in_all(true) > most)
        return error_set(err, "the task has passed its limit of %" PRId64 " MB of memory",
                         guard->limits.megabytes);
    return 0;
}
