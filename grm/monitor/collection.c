#include "grm/monitor/collection.h"

#include "common/base/spawn.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Processes go on when no request has been repeated for so long, as whoever asked must be gone;
 * and after MAX_HOLD in any case. */
#define HOLD_PATIENCE (3 * SECOND)
#define MAX_HOLD (60 * SECOND)

static void take_request(struct collection *self, const struct frame *frame)
{
    const struct frame_column *number = frame_find_column(frame, "Number");

    if (!frame_column_has_values(number))
        return;
    if (frame_column_has_values(frame_find_column(frame, "Done")))
        self->done = number->max;
    else
        self->asked = number->max;
    self->heard = courier_now(self->courier);
    eventfd_write(self->courier->bell, 1);
}

static void *listen_for_requests(void *context)
{
    struct collection *self = context;
    const struct uplink *uplink = &self->courier->uplink;
    struct subscriber subscriber = {0};
    frame_list frames = {0};
    struct error err;

    while (courier_await_contact(self->courier, SECOND, &err) < 0)
        clock_sleep(SECOND);
    /* It keeps what it needs to connect again, even if this fails. */
    job_subscriber_open(&subscriber, uplink->site, uplink->predicate.data, TABLE_Collection,
                        TABLE_Collection, 0, &err);
    subscriber.remote.creation.patience = MAX_WAIT_MS * MILLISECOND + JOB_SERVER_PATIENCE;
    for (const char *warning;; frame_list_clear(&frames)) {
        if (subscriber_pop(&subscriber, MAX_WAIT_MS, &frames, &warning, &err) < 0)
            clock_sleep(SECOND);
        for (size_t i = 0; i < frames.count; i++)
            take_request(self, frames.items[i]);
    }
    return NULL;
}

int collection_listen(struct collection *collection, struct error *err)
{
    pthread_t thread;

    return spawn_thread(&thread, listen_for_requests, collection, err);
}

static void signal_held(const process_array *processes, int number)
{
    for (size_t i = 0; i < processes->count; i++)
        if (processes->items[i]->is_held)
            pidfd_send_signal(processes->items[i]->pidfd, number, NULL, 0);
}

/* A second process lets them go on if this one dies, or hangs. Without it, nobody is held. */
static void hold(struct collection *self, const process_array *processes)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return;
    for (size_t i = 0; i < processes->count; i++)
        processes->items[i]->is_held = !processes->items[i]->exiting;
    if ((self->watchdog = fork()) == 0) {
        close(ends[1]);
        poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, (MAX_HOLD + SECOND) / MILLISECOND);
        signal_held(processes, SIGCONT);
        _exit(EXIT_SUCCESS);
    }
    close(ends[0]);
    self->watchdog_line = ends[1];
    if ((self->is_holding = self->watchdog > 0))
        signal_held(processes, SIGSTOP);
    else
        close(ends[1]);
    self->since = courier_now(self->courier);
}

void collection_release(struct collection *collection, const process_array *processes)
{
    if (!collection->is_holding)
        return;

    int64_t now = courier_now(collection->courier);
    signal_held(processes, SIGCONT);
    close(collection->watchdog_line);
    waitpid(collection->watchdog, NULL, 0);
    for (size_t i = 0; i < processes->count; i++) {
        if (processes->items[i]->is_held)
            process_note_hold(processes->items[i], collection->since, now);
        processes->items[i]->is_held = false;
    }
    collection->is_holding = false;
}

void collection_tend(struct collection *collection, const process_array *processes)
{
    int64_t now = courier_now(collection->courier), asked = collection->asked;

    if (collection->done >= collection->serving || now - collection->heard > HOLD_PATIENCE ||
        now - collection->since > MAX_HOLD)
        collection_release(collection, processes);
    if (asked <= collection->serving || asked <= collection->done || collection->is_holding)
        return;
    collection->serving = asked;
    collection->since = now;
    if (collection->courier->ticket->delivery == DELIVER_HOLDING)
        hold(collection, processes);
    courier_sample_now(collection->courier);
}
