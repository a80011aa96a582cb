/* The first process in a sandbox. It fills the task's folder, runs the task, and sends back its
 * results. The engine says LIMITS, a FILE for each input, and START. */
#include "common/base/clock.h"
#include "grid/task/child.h"
#include "grid/warden/folder.h"
#include "grid/warden/guard.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOKING_PERIOD (50 * MILLISECOND)

static struct stream *engine;
static struct child *task;
static struct guard guard;
static int file_count;
static bool has_been_stopped;

static void complain(const struct error *err)
{
    char line[sizeof err->message + 20];

    snprintf(line, sizeof line, "rgma-grid: %s\n", err->message);
    stream_tell(engine, PACKET_STDERR, 0, line);
}

[[noreturn]] static void leave(int64_t status)
{
    stream_say(engine, PACKET_EXIT, 0, "i", status);
    stream_flush(engine);
    _exit(0);
}

static void pass_on(void *, struct packet packet)
{
    struct fields fields = fields_of(packet);
    struct error err;
    int64_t status;

    if (packet.type != PACKET_EXIT) {
        stream_send(engine, packet);
        child_pause(task, stream_is_full(engine));
        return;
    }
    kill(-1, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    if (!fields_read(&fields, "i", &status))
        status = EXIT_OWN_FAILURE;
    if (folder_send_results(engine, guard.limits.disk_megabytes << 20, &err) < 0) {
        complain(&err);
        status = status ? status : EXIT_OWN_FAILURE;
    }
    leave(status);
}

static void look(void *)
{
    struct error err;

    for (siginfo_t orphan = {}; waitid(P_ALL, 0, &orphan, WEXITED | WNOHANG | WNOWAIT) == 0 &&
                                orphan.si_pid && orphan.si_pid != child_pid(task);
         orphan.si_pid = 0)
        waitpid(orphan.si_pid, NULL, 0);
    if (!has_been_stopped && (has_been_stopped = guard_look(&guard, &err) < 0)) {
        kill(-1, SIGKILL);
        complain(&err);
    }
}

static int start(struct fields fields, struct error *err)
{
    struct child_terms terms = {.sink = pass_on};
    char cores[24];

    if (!fields_read(&fields, "ii", &terms.number, &terms.count))
        return error_set(err, "the request is malformed");
    terms.words = fields;
    snprintf(cores, sizeof cores, "%" PRId64, guard.limits.cores);
    setenv("OMP_NUM_THREADS", cores, true);

    /* The task has the same user, and must not get at this process. */
    int status = guard_raise(&guard, err) < 0 || prctl(PR_SET_DUMPABLE, 0) < 0
                     ? -1
                     : loop_every(LOOKING_PERIOD, look, NULL, err);
    if (status == 0 && !(task = child_start(terms, err))) {
        status = child_status_for(errno);
        complain(err);
        leave(status);
    }
    return status;
}

static int prepare(struct packet packet, struct error *err)
{
    struct fields fields = fields_of(packet);
    struct needs *limits = &guard.limits;
    struct file_entry entry;

    if (packet.type == PACKET_START)
        return start(fields, err);
    if (packet.type == PACKET_FILE && file_entry_read(packet, &entry))
        return folder_add(entry, WARDEN_SOCKET + ++file_count, err);
    return packet.type == PACKET_LIMITS &&
                   fields_read(&fields, "iiiii", &limits->cores, &limits->megabytes,
                               &limits->disk_megabytes, &limits->seconds, &guard.processes)
               ? 0
               : error_set(err, "the engine's request is malformed");
}

static void receive(void *, struct packet packet)
{
    struct fields fields = fields_of(packet);
    struct error err;
    int64_t pauses;

    if (!task && prepare(packet, &err) < 0) {
        complain(&err);
        leave(EXIT_OWN_FAILURE);
    } else if (task && packet.type == PACKET_PAUSE && fields_read(&fields, "i", &pauses)) {
        guard.is_paused = pauses;
        kill(-1, pauses ? SIGSTOP : SIGCONT);
    } else if (task && packet.payload) {
        child_take(task, packet);
    }
}

static void resume(void *)
{
    if (task)
        child_pause(task, stream_is_full(engine));
}

/* The kernel then kills all else in the sandbox. */
static void end(void *, struct fields)
{
    _exit(0);
}

int main(void)
{
    static const struct stream_handlers handlers = {receive, .end = end, .sent = resume};
    struct error err = {.message = "only an engine runs this"};

    if (getpid() == 1 && fcntl(WARDEN_SOCKET, F_SETFD, FD_CLOEXEC) == 0 && loop_start(&err) == 0 &&
        (engine = stream_open(WARDEN_SOCKET, &handlers, NULL, &err)))
        for (;;) /* the task's signals stop nothing */
            event_base_dispatch(loop_base());
    fprintf(stderr, "rgma-grid-warden: %s\n", err.message);
    return EXIT_FAILURE;
}
