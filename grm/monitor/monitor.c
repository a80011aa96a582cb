#include "grm/monitor/monitor.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "grm/monitor/door.h"
#include "grm/monitor/process.h"

#include <limits.h>
#include <sys/epoll.h>
#include <unistd.h>

#define STATE_PERIOD (200 * MILLISECOND)
/* Above this many events a second, the job's time counts for more than its trace's size. */
#define BUSY_RATE 5000000
/* Covers the time that a store takes to reach another core, with a wide margin. */
#define WATERMARK_MARGIN (200 * MICROSECOND)
/* How long processes may outlive the job's command, as ranks do after mpirun is killed. */
#define STRAGGLER_GRACE (2 * SECOND)
/* Rows go out when this much has gathered, and rings are left to fill once that much has. */
#define SEND_SIZE (256 * KIB)
#define BACKLOG_SIZE (32 * MIB)

struct monitor {
    struct output output;
    struct points points;
    struct door door;
    struct timebase timebase;
    int epoll, lifeline;
    ARRAY(struct process *) processes;
    int64_t process_count;
    int64_t period, watermark, next_watermark, next_state;
    int64_t last_call; /* when stragglers are given up; 0 while the command runs */
    bool more;         /* the last sweep left records unread */
    bool urgent;       /* a process has ended, or waits to */
};

static void admit(struct monitor *monitor, struct arrival arrival)
{
    struct error err;
    struct process *process = process_attach(arrival.memfd, arrival.pidfd, &err);

    if (!process) {
        log_line("a process is not traced: %s", err.message);
        return;
    }
    /* One that has run exec() attaches again, and its earlier self is finished. */
    for (size_t i = 0; i < monitor->processes.count; i++) {
        struct process *earlier = monitor->processes.items[i];

        if (arrival.pid && earlier->pid == arrival.pid && !earlier->gone) {
            earlier->shared->exited = true;
            earlier->gone = true;
        }
    }
    process->pid = arrival.pid;
    process->output = &monitor->output;
    process->all_points = &monitor->points;
    process->timebase = &monitor->timebase;
    process->number = monitor->process_count++;
    if (ARRAY_PUSH(monitor->processes, process)) {
        epoll_ctl(monitor->epoll, EPOLL_CTL_ADD, process->pidfd,
                  &(struct epoll_event){EPOLLIN | EPOLLONESHOT, {.ptr = process}});
    } else {
        process_free(process);
        output_fail_for_memory(&monitor->output);
    }
}

static void wait_for_work(struct monitor *monitor)
{
    int64_t rest = monitor->more ? 0 : monitor->next_watermark - timebase_now(&monitor->timebase);
    struct epoll_event events[64];
    int count = epoll_wait(monitor->epoll, events, COUNT_OF(events),
                           (int)((MAX(rest, 0) + MILLISECOND - 1) / MILLISECOND));

    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr == &monitor->lifeline)
            monitor->last_call = timebase_now(&monitor->timebase) + STRAGGLER_GRACE;
        else if (events[i].data.ptr)
            ((struct process *)events[i].data.ptr)->gone = true;
    }
}

/* Returns whether the process is finished with. */
static bool settle(struct monitor *monitor, struct process *process, int64_t now)
{
    bool given_up = monitor->last_call && now >= monitor->last_call;
    enum process_status status = process->exiting ? PROCESS_EXITED
                                 : process->gone  ? PROCESS_DIED
                                                  : PROCESS_UNKNOWN;
    bool finished = process->gone || given_up;

    /* Other threads can record on while one exits, so the last row may come twice. */
    if (finished || (process->exiting && process->status == PROCESS_RUNNING)) {
        process_end(process, status, now);
        monitor->urgent = true;
    }
    return finished;
}

/* A new point may be in a module whose debug information is yet to be read. */
static void say_whether_resolving(struct monitor *monitor)
{
    bool resolving = false;

    for (size_t i = 0; i < monitor->processes.count; i++) {
        const struct process *process = monitor->processes.items[i];

        resolving |= process->shared->definitions_size > process->definitions_read;
    }
    for (size_t i = 0; i < monitor->processes.count; i++)
        monitor->processes.items[i]->shared->resolving = resolving;
}

static void sweep(struct monitor *monitor)
{
    int64_t horizon = timebase_now(&monitor->timebase) - WATERMARK_MARGIN, complete = horizon;
    size_t kept = 0;

    for (struct arrival arrival; door_admit(&monitor->door, &arrival);)
        admit(monitor, arrival);
    for (size_t i = 0; i < monitor->processes.count; i++)
        process_look(monitor->processes.items[i]);

    int64_t now = timebase_sample(&monitor->timebase);
    bool overdue = monitor->last_call && now >= monitor->last_call + STRAGGLER_GRACE;
    monitor->more = false;
    say_whether_resolving(monitor);
    for (size_t i = 0; i < monitor->processes.count; i++) {
        struct process *process = monitor->processes.items[i];
        bool more = false;
        int64_t reached = process_drain(process, horizon, &more);

        monitor->more |= more;
        if ((!more || (overdue && !process->gone)) && settle(monitor, process, now)) {
            process_free(process);
        } else {
            monitor->processes.items[kept++] = process;
            complete = MIN(complete, reached);
        }
    }
    monitor->processes.count = kept;
    say_whether_resolving(monitor);
    monitor->watermark = MAX(monitor->watermark, complete);
}

/* The watermark goes last, since it vouches for the rows before it. */
static void seal_period(struct monitor *monitor, int64_t now)
{
    struct output *output = &monitor->output;
    char host[HOST_NAME_MAX + 1] = "";

    if (now >= monitor->next_state) {
        for (size_t i = 0; i < monitor->processes.count; i++)
            process_publish_state(monitor->processes.items[i]);
        monitor->next_state = now + STATE_PERIOD;
    }
    gethostname(host, HOST_NAME_MAX);
    output_add_row(output, TABLE_Clock,
                   (struct value[Clock_COLUMNS]){
                       [Clock_Host] = value_text(host),
                       [Clock_WatermarkNs] = value_integer(monitor->watermark),
                       [Clock_OffsetNs] = value_integer(0), /* this is the main monitor's host */
                   });
    output_seal(output, TABLE_CommMember);
    output_seal(output, TABLE_Source);
    output_seal(output, TABLE_Dropped);
    output_seal(output, TABLE_UserEvent);
    output_seal(output, TABLE_Event);
    output_seal(output, TABLE_State);
    output_seal(output, TABLE_Process);
    output_seal(output, TABLE_Clock);
    output_end_period(output);
    monitor->next_watermark = now + monitor->period;
}

static size_t backlog(const struct monitor *monitor)
{
    return monitor->output.publisher.queued_bytes;
}

static int deliver(struct monitor *monitor, struct error *err)
{
    int64_t now = timebase_now(&monitor->timebase);
    bool due = monitor->urgent || monitor->last_call || now >= monitor->next_watermark;

    if (due)
        seal_period(monitor, now);
    if (monitor->output.failed)
        return error_set(err, "%s", monitor->output.failure.message);
    if (!due && backlog(monitor) < SEND_SIZE)
        return 0;
    if (publisher_send(&monitor->output.publisher, err) < 0)
        return -1;
    for (size_t i = 0; monitor->urgent && i < monitor->processes.count; i++)
        if (monitor->processes.items[i]->status == PROCESS_EXITED)
            process_confirm_delivery(monitor->processes.items[i]);
    monitor->urgent = false;
    return 0;
}

/* While the server is away, rows wait here, and then in the rings. */
static int serve(struct monitor *monitor, struct error *err)
{
    for (;;) {
        wait_for_work(monitor);
        if (backlog(monitor) < BACKLOG_SIZE)
            sweep(monitor);
        if (deliver(monitor, err) == 0) {
            if (monitor->last_call && !monitor->processes.count)
                return remote_end(&monitor->output.publisher.remote, "close", err);
        } else if (err->kind == ERROR_PERMANENT ||
                   (monitor->last_call && timebase_now(&monitor->timebase) >= monitor->last_call)) {
            return error_prefix(err, "events were lost");
        } else {
            clock_sleep(monitor->period);
        }
    }
}

static int start(struct monitor *monitor, struct monitor_settings settings, struct error *err)
{
    struct epoll_event knock = {.events = EPOLLIN};
    struct epoll_event end = {EPOLLIN | EPOLLONESHOT, {.ptr = &monitor->lifeline}};

    monitor->epoll = epoll_create1(EPOLL_CLOEXEC);
    monitor->door = (struct door){.listener = settings.listener, .epoll = monitor->epoll};
    monitor->points = (struct points){&monitor->output, .patterns = settings.patterns};
    monitor->period = settings.period;
    monitor->output.busy_rows = (size_t)(BUSY_RATE * settings.period / SECOND);
    timebase_init(&monitor->timebase);
    if (epoll_ctl(monitor->epoll, EPOLL_CTL_ADD, settings.listener, &knock) < 0 ||
        epoll_ctl(monitor->epoll, EPOLL_CTL_ADD, settings.lifeline, &end) < 0)
        return error_system(err, "this program is for grm run to start");
    return output_open(&monitor->output, settings.url, settings.job, err);
}

int monitor_run(struct monitor_settings settings, struct error *err)
{
    struct monitor *monitor = calloc(1, sizeof *monitor);

    if (!monitor)
        return error_no_memory(err);

    int status = start(monitor, settings, err) < 0 ? -1 : serve(monitor, err);
    for (size_t i = 0; i < monitor->processes.count; i++)
        process_free(monitor->processes.items[i]);
    free(monitor->processes.items);
    points_free(&monitor->points);
    door_free(&monitor->door);
    output_free(&monitor->output);
    close(monitor->epoll);
    free(monitor);
    return status;
}
