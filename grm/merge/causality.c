#include "grm/merge/causality.h"

/* A send that is later than this is not the receive's, or not in the trace. */
static int64_t patience_of(const struct causality *self)
{
    return 2 * self->merge->reader.trace->clock_error + self->longest_delay + 10 * MICROSECOND;
}

static void stop_waiting(struct causality *self, struct trace_thread **entry, int64_t until)
{
    struct trace_thread *thread = *entry;

    map_remove(&self->waiting, (void *)entry);
    merge_hold(self->merge, thread, until);
}

int causality_admit(struct causality *self, const struct event *event)
{
    if (event->kind != EVENT_SEND && event->kind != EVENT_RECEIVE)
        return 1;

    struct channel channel = message_channel(event);
    struct trace_thread **entry =
        self->waiting.count ? map_find(&self->waiting, &channel, sizeof channel) : NULL;
    if (event->kind == EVENT_SEND) {
        if (entry)
            stop_waiting(self, entry, event->time);
        return 1;
    }

    struct trace_thread *thread = (struct trace_thread *)event->thread;
    if (entry && *entry == thread) { /* its patience has run out */
        stop_waiting(self, entry, NONE);
        return 1;
    }

    int64_t sent = messages_send_time(self->messages, event),
            limit = event->time + patience_of(self);
    if (sent == NONE && !entry) {
        if (!(entry = map_obtain(&self->waiting, &channel, sizeof channel, sizeof *entry)))
            return -1;
        *entry = thread;
        thread->held_until = limit;
    } else if (sent > event->time && sent <= limit) {
        thread->delay += sent - event->time;
        self->longest_delay = MAX(self->longest_delay, thread->delay);
    } else {
        return 1;
    }
    merge_put_back(self->merge, patience_of(self));
    return 0;
}
