#include "grid/farm/lane.h"

#include "common/base/array.h"

#include <grmtrace.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

struct lane {
    int fd, rank;
    pid_t pid;
    bool is_busy;
};

struct note {
    enum { BEGIN, END, RECEIVE, SEND } kind;
    uint32_t type, size, computation, task;
    char name[64], host[68];
};

static ARRAY(struct lane *) lanes;

static void record(const struct note *note)
{
    if (note->kind == BEGIN) {
        GRM_BEGIN(note->name);
        GRM_ROW("GridTask(Computation, Task, Host)", note->computation, note->task, note->host);
    } else if (note->kind == END) {
        GRM_END();
    } else if (note->kind == RECEIVE) {
        GRM_RECEIVE(0, (int)note->type, note->size);
    } else {
        GRM_SEND(0, (int)note->type, note->size);
    }
}

/* A send is acknowledged, so that it is recorded before its receive. */
[[noreturn]] static void stand_in(int fd, int rank)
{
    dup2(fd, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, number == SIGINT ? SIG_IGN : SIG_DFL);
    grmtrace_set_rank(rank);
    for (struct note note; read(STDIN_FILENO, &note, sizeof note) == sizeof note;) {
        record(&note);
        if (note.kind == SEND)
            send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);
    }
    exit(EXIT_SUCCESS);
}

static struct lane *add_lane(void)
{
    struct lane *lane = ARRAY_RESERVE(lanes, lanes.count + 1) ? malloc(sizeof *lane) : NULL;
    int pair[2];

    if (!lane || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0) {
        free(lane);
        return NULL;
    }
    grmtrace_set_rank(0);
    *lane = (struct lane){pair[0], (int)lanes.count + 1, .pid = fork()};
    if (lane->pid == 0)
        stand_in(pair[1], lane->rank);
    close(pair[1]);
    return lanes.items[lanes.count++] = lane;
}

static void tell(struct lane *lane, struct note note)
{
    send(lane->fd, &note, sizeof note, MSG_NOSIGNAL);
}

struct lane *lane_begin(const char *name, uint32_t computation, uint32_t task, const char *host)
{
    struct note note = {BEGIN, .computation = computation, .task = task};
    size_t idle = 0;

    if (!getenv("GRM_MONITOR"))
        return NULL;
    while (idle < lanes.count && lanes.items[idle]->is_busy)
        idle++;

    struct lane *lane = idle < lanes.count ? lanes.items[idle] : add_lane();
    snprintf(note.name, sizeof note.name, "%s", name);
    snprintf(note.host, sizeof note.host, "%s", host);
    if (lane) {
        lane->is_busy = true;
        tell(lane, note);
    }
    return lane;
}

void lane_send(struct lane *lane, enum packet_type type, size_t size)
{
    if (!lane)
        return;
    GRM_SEND(lane->rank, (int)type, (int64_t)size);
    tell(lane, (struct note){RECEIVE, type, .size = (uint32_t)size});
}

void lane_receive(struct lane *lane, enum packet_type type, size_t size)
{
    if (!lane)
        return;
    tell(lane, (struct note){SEND, type, .size = (uint32_t)size});
    TEMP_FAILURE_RETRY(recv(lane->fd, &(char){}, 1, 0));
    GRM_RECEIVE(lane->rank, (int)type, (int64_t)size);
}

void lane_end(struct lane *lane)
{
    if (!lane)
        return;
    tell(lane, (struct note){.kind = END});
    lane->is_busy = false;
}

void lanes_close(void)
{
    for (size_t i = 0; i < lanes.count; i++)
        close(lanes.items[i]->fd);
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i]->pid > 0)
            waitpid(lanes.items[i]->pid, NULL, 0);
}
