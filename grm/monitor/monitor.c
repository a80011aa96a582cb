#include "grm/monitor/monitor.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "grm/monitor/collection.h"
#include "grm/monitor/door.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define STATE_PERIOD (200 * MILLISECOND)
/* Above this many events a second, the job's time counts for more than its trace's size. */
#define BUSY_RATE 5000000
/* Covers the time that a store takes to reach another core, with a wide margin. */
#define WATERMARK_MARGIN (200 * MICROSECOND)
/* How long processes may outlive the job's command, as ranks do after mpirun is killed. */
#define STRAGGLER_GRACE (2 * SECOND)
/* How long a monitor away from home waits for another process, which a script may well start. */
#define IDLE_GRACE SECOND
/* The first rows wait so long for a sample of the clock, without which their times mean little. */
#define CONTACT_PATIENCE (700 * MILLISECOND)
#define BELL_PATIENCE (100 * MILLISECOND)
#define SEND_SIZE (256 * KIB)

struct monitor {
    const struct ticket *ticket;
    struct courier *courier;
    struct collection collection;
    struct output output;
    struct points points;
    struct door door;
    struct timebase timebase;
    int epoll, lifeline;
    process_array processes;
    int64_t process_count;
    int64_t last_company; /* when it last had a process */
    int64_t watermark, next_watermark, next_state;
    int64_t last_call; /* when stragglers are given up; 0 while the command runs */
    bool more;         /* the last sweep left records unread */
    bool has_said_idle;
    bool is_waiting; /* for the courier */
    bool urgent;     /* a process has ended, or waits to */
};

static void admit(struct monitor *monitor, struct arrival arrival)
{
    struct error err;
    struct process *process = process_attach(arrival.memfd, arrival.pidfd, &err);

    if (!process) {
        log_line("a process is not traced: %s", err.message);
        monitor->door.turned_away++;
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
    process->number = monitor->courier->monitor + monitor->process_count++;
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
    int64_t rest = monitor->next_watermark - timebase_now(&monitor->timebase);
    struct epoll_event events[64];

    if (monitor->more)
        rest = 0;
    if (monitor->is_waiting)
        rest = MIN(rest, BELL_PATIENCE);

    int count = epoll_wait(monitor->epoll, events, COUNT_OF(events),
                           (int)((MAX(rest, 0) + MILLISECOND - 1) / MILLISECOND));

    for (int i = 0; i < count; i++) {
        if (events[i].data.ptr == &monitor->lifeline)
            monitor->last_call = timebase_now(&monitor->timebase) + STRAGGLER_GRACE;
        else if (events[i].data.ptr == monitor->courier)
            eventfd_read(monitor->courier->bell, &(eventfd_t){0});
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
    if (process->status == PROCESS_EXITED && !process->has_news)
        return finished;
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
    if (kept)
        monitor->last_company = now;
    if (monitor->collection.is_holding) /* the rows that say so are still to come */
        complete = MIN(complete, monitor->collection.since);
    monitor->watermark = MAX(monitor->watermark, complete);
}

static size_t count_running(const struct monitor *monitor)
{
    size_t count = 0;

    for (size_t i = 0; i < monitor->processes.count; i++)
        count += monitor->processes.items[i]->status == PROCESS_RUNNING;
    return count;
}

static bool is_on_request(const struct monitor *monitor)
{
    return monitor->ticket->delivery != DELIVER_LIVE;
}

static void seal_clock(struct monitor *monitor, struct value watermark, size_t running)
{
    struct value row[Clock_COLUMNS] = {
        [Clock_WatermarkNs] = watermark,
        [Clock_Running] = value_integer((int64_t)running),
        [Clock_Collected] =
            is_on_request(monitor) ? value_integer(monitor->collection.served) : value_null()};

    if (!monitor->output.failed)
        monitor->output.failed =
            courier_seal_clock(monitor->courier, row, &monitor->output.failure) < 0;
}

/* The watermark goes last, since it vouches for the rows before it. */
static void seal_period(struct monitor *monitor, int64_t now)
{
    static const enum grm_table order[] = {TABLE_CommMember, TABLE_Source, TABLE_Dropped,
                                           TABLE_UserEvent,  TABLE_Event,  TABLE_State,
                                           TABLE_Process};
    size_t running = count_running(monitor);

    if (now >= monitor->next_state) {
        for (size_t i = 0; i < monitor->processes.count; i++)
            process_publish_state(monitor->processes.items[i]);
        monitor->next_state = now + STATE_PERIOD;
    }
    for (size_t i = 0; i < COUNT_OF(order); i++)
        output_seal(&monitor->output, order[i]);
    if (monitor->urgent && !running)
        courier_sample_now(monitor->courier);
    seal_clock(monitor, value_integer(monitor->watermark), running);
    monitor->has_said_idle = !running;
    output_end_period(&monitor->output);
    monitor->next_watermark = now + monitor->ticket->period;
}

/* Tells the processes that wait to exit how their events are getting on. */
static void see_off(struct monitor *monitor, int64_t sealed, bool are_kept)
{
    for (size_t i = 0; i < monitor->processes.count; i++) {
        struct process *process = monitor->processes.items[i];

        if (process->status != PROCESS_EXITED || process->shared->delivered)
            continue;
        if (!process->farewell)
            process->farewell = sealed;
        if (are_kept || courier_has_delivered(monitor->courier, process->farewell)) {
            process_confirm_delivery(process);
        } else {
            process->shared->progress = (uint32_t)courier_progress(monitor->courier);
            monitor->is_waiting = true;
        }
    }
}

/* On request, rows leave when they are asked for, and when the host's last process ends. */
static void deliver(struct monitor *monitor)
{
    struct collection *collection = &monitor->collection;
    int64_t now = timebase_now(&monitor->timebase);
    bool is_idle = !monitor->ticket->is_home && monitor->has_said_idle && !count_running(monitor);
    bool collects = collection->served < collection->serving &&
                    (!monitor->more || monitor->watermark >= collection->since);
    bool is_due = collects || monitor->urgent || monitor->last_call ||
                  (now >= monitor->next_watermark && !is_idle);
    bool keeps =
        is_on_request(monitor) && !collects && !(monitor->urgent && !count_running(monitor));

    if (collects)
        collection->served = collection->serving;
    if (is_due)
        seal_period(monitor, now);
    else if (now >=
             monitor->next_watermark) /* the server may be gone, and a row would be spooled */
        monitor->next_watermark = now + monitor->ticket->period;
    if (is_due || monitor->is_waiting || monitor->courier->fresh_bytes >= SEND_SIZE) {
        monitor->is_waiting = false;
        see_off(monitor, courier_dispatch(monitor->courier, keeps),
                keeps && count_running(monitor));
    }
    monitor->urgent = false;
}

static bool is_finished(struct monitor *monitor)
{
    if (monitor->ticket->is_home)
        return monitor->last_call && !monitor->processes.count;
    return !monitor->processes.count &&
           timebase_now(&monitor->timebase) - monitor->last_company >= IDLE_GRACE &&
           door_close(&monitor->door);
}

/* Once the job is over, or its processes are, there is no use in waiting long. */
static int wait_for_courier(struct monitor *monitor, struct error *err)
{
    int64_t now = timebase_now(&monitor->timebase);

    for (size_t i = 0; !monitor->last_call && i < monitor->processes.count; i++)
        if (!monitor->processes.items[i]->gone)
            monitor->last_company = now;
    if (now > MAX(monitor->last_call, monitor->last_company) + JOB_SERVER_PATIENCE)
        return error_set(err, "events were lost: the server takes no more");
    poll(&(struct pollfd){monitor->courier->bell, POLLIN, 0}, 1, BELL_PATIENCE / MILLISECOND);
    monitor->is_waiting = true;
    return 0;
}

/* While rows can go neither to the server nor to a spool, they wait here, and then in the rings. */
static int serve(struct monitor *monitor, struct error *err)
{
    courier_await_contact(monitor->courier, CONTACT_PATIENCE, err);
    seal_clock(monitor, value_null(), !monitor->ticket->is_home || is_on_request(monitor));
    courier_dispatch(monitor->courier, false);
    monitor->last_company = timebase_now(&monitor->timebase);
    do {
        wait_for_work(monitor);
        collection_tend(&monitor->collection, &monitor->processes);
        if (!courier_is_full(monitor->courier))
            sweep(monitor);
        else if (wait_for_courier(monitor, err) < 0)
            return -1;
        deliver(monitor);
        if (monitor->output.failed)
            return error_set(err, "%s", monitor->output.failure.message);
    } while (!is_finished(monitor));
    if (monitor->door.turned_away) /* readers take those that are left running for a loss */
        seal_clock(monitor, value_integer(monitor->watermark), monitor->door.turned_away);
    return 0;
}

static bool watch(struct monitor *monitor, int fd, uint32_t flags, void *meaning)
{
    return epoll_ctl(monitor->epoll, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){EPOLLIN | flags, {meaning}}) == 0;
}

static int start(struct monitor *monitor, int listener, int lifeline, struct error *err)
{
    const struct ticket *ticket = monitor->ticket;

    if (!(monitor->courier = courier_start(ticket, TABLE_Clock, LAST_PUBLISHED_TABLE, err)))
        return -1;
    monitor->epoll = epoll_create1(EPOLL_CLOEXEC);
    monitor->door = (struct door){.listener = listener, .epoll = monitor->epoll};
    monitor->points = (struct points){&monitor->output, .ticket = ticket};
    monitor->collection.courier = monitor->courier;
    monitor->output.busy_rows = (size_t)(BUSY_RATE * ticket->period / SECOND);
    timebase_init(&monitor->timebase, monitor->courier->epoch);
    /* By its edges, or a caller for whom there is no descriptor would keep waking it. */
    if (!watch(monitor, listener, EPOLLET, NULL) ||
        !watch(monitor, monitor->courier->bell, 0, monitor->courier) ||
        (ticket->is_home && !watch(monitor, lifeline, EPOLLONESHOT, &monitor->lifeline)))
        return error_system(err, "this program is for grm run to start");
    if (is_on_request(monitor) && collection_listen(&monitor->collection, err) < 0)
        return -1;
    return output_open(&monitor->output, monitor->courier, err);
}

/* It is the process's last deed, so nothing is freed: other threads may still use it. */
int monitor_run(const struct ticket *ticket, int listener, int lifeline, struct error *err)
{
    static struct monitor monitor;

    monitor.ticket = ticket;
    if (start(&monitor, listener, lifeline, err) < 0)
        return -1;

    int status = serve(&monitor, err);
    collection_release(&monitor.collection, &monitor.processes);
    return courier_finish(monitor.courier, status < 0 ? &(struct error){0} : err) < 0
               ? error_prefix(err, "events were lost")
               : status;
}
