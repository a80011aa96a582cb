#include "grm/analysis/statistics.h"

#include "common/format/json.h"
#include "grm/analysis/timeline.h"
#include "grm/merge/replay.h"

enum { BINS = 240, POWERS = 64, CLASSES = CALL_OTHER + 1 };

/* Its example is the longest. */
struct sum {
    int64_t key[2], count, amount;
    int64_t process, start, length;
};

struct class_times {
    int64_t times[CLASSES];
};

struct statistics {
    struct stretch_of_time stretch;
    struct timeline timeline;
    ARRAY(struct sum) activities;
    ARRAY(struct class_times) processes;
    struct map pairs;
    struct sum sizes[POWERS], durations[POWERS];
    double computing[BINS];
    bool failed;
};

static void add(struct sum *sum, int64_t amount, const struct trace_thread *thread, int64_t start,
                int64_t length)
{
    if (!sum->count++ || length > sum->length) {
        sum->process = (int64_t)thread->process->index;
        sum->start = start;
        sum->length = length;
    }
    sum->amount += amount;
}

static void note_interval(void *context, const struct trace_thread *thread,
                          const struct activity *activity, int64_t from, int64_t to)
{
    struct statistics *self = context;
    double bin = (double)(self->stretch.to - self->stretch.from) / BINS;

    from = MAX(from, self->stretch.from);
    to = MIN(to, self->stretch.to);
    if (to <= from || (self->failed |= !ARRAY_RESERVE(self->activities, activity->index + 1) ||
                                       !ARRAY_RESERVE(self->processes, thread->process->index + 1)))
        return;
    add(&self->activities.items[activity->index], to - from, thread, from, to - from);
    self->processes.items[thread->process->index].times[activity->class] += to - from;

    double left = (double)(from - self->stretch.from) / bin,
           right = (double)(to - self->stretch.from) / bin;
    for (int i = (int)left; activity->class == CALL_OWN && i < BINS && i < right; i++)
        self->computing[i] += MIN(right, i + 1) - MAX(left, i);
}

static bool note_event(void *context, const struct event *event)
{
    struct statistics *self = context;

    return timeline_add(&self->timeline, event) && !self->failed;
}

static size_t power_of(int64_t amount)
{
    return amount > 0 ? (size_t)(64 - __builtin_clzll((uint64_t)amount)) : 0;
}

/* A message counts where it was sent. */
static bool note_message(void *context, const struct message *message)
{
    struct statistics *self = context;
    const struct message_end *send = &message->send, *receive = &message->receive;

    if (!send->thread || !receive->thread || send->time < self->stretch.from ||
        send->time > self->stretch.to)
        return true;

    int64_t key[] = {(int64_t)send->thread->process->index,
                     (int64_t)receive->thread->process->index};
    int64_t bytes = MAX(send->bytes, 0), length = receive->time - send->time;
    struct sum *pair = map_obtain(&self->pairs, key, sizeof key, sizeof *pair);
    if (!pair)
        return false;
    memcpy(pair->key, key, sizeof key);
    add(pair, bytes, send->thread, send->time, length);
    add(&self->sizes[power_of(bytes)], bytes, send->thread, send->time, length);
    add(&self->durations[power_of(length)], bytes, send->thread, send->time, length);
    return true;
}

/* Takes over the two keys. */
static void append_sum(struct statistics *self, json_t *list, json_t *first, json_t *second,
                       const struct sum *sum)
{
    self->failed |= json_array_append_new(
                        list, json_pack("{s[oo] sI sI sI sI sI}", "key", first, second, "count",
                                        (json_int_t)sum->count, "amount", (json_int_t)sum->amount,
                                        "process", (json_int_t)sum->process, "start",
                                        (json_int_t)(sum->start - self->stretch.origin), "length",
                                        (json_int_t)sum->length)) < 0;
}

static json_t *describe_powers(struct statistics *self, const struct sum *sums)
{
    json_t *list = json_array();

    for (int i = 0; i < POWERS; i++)
        if (sums[i].count)
            append_sum(self, list, json_integer(i ? INT64_C(1) << (i - 1) : 0), json_null(),
                       &sums[i]);
    return list;
}

static json_t *describe_processes(struct statistics *self)
{
    json_t *list = json_array();

    for (size_t i = 0; i < self->timeline.trace->processes.count; i++) {
        struct class_times own =
            i < self->processes.capacity ? self->processes.items[i] : (struct class_times){0};
        int64_t rest = 0;

        for (int class = CALL_OWN + 1; class < CLASSES; class++)
            rest += own.times[class];
        self->failed |=
            json_array_append_new(
                list, json_pack("[II]", (json_int_t)own.times[CALL_OWN], (json_int_t)rest)) < 0;
    }
    return list;
}

static json_t *describe(struct statistics *self)
{
    json_t *blocks = json_array(), *pairs = json_array(), *computing = json_array();

    for (size_t i = 0; i < self->activities.capacity; i++) {
        const struct activity *activity =
            self->activities.items[i].count ? self->timeline.activities.items[i] : NULL;

        if (activity)
            append_sum(self, blocks, json_from_text(value_of_name(activity->name).text),
                       json_from_text(value_of_name(activity->site).text),
                       &self->activities.items[i]);
    }
    MAP_EACH (struct sum, pair, &self->pairs)
        append_sum(self, pairs, json_integer(pair->key[0]), json_integer(pair->key[1]), pair);
    for (int i = 0; i < BINS; i++)
        self->failed |= json_array_append_new(computing, json_real(self->computing[i])) < 0;
    return json_pack("{so so so so so so}", "blocks", blocks, "processes", describe_processes(self),
                     "pairs", pairs, "sizes", describe_powers(self, self->sizes), "durations",
                     describe_powers(self, self->durations), "computing", computing);
}

int statistics_write(struct trace *trace, struct stretch_of_time stretch,
                     const atomic_bool *cancelled, struct buffer *out, struct error *err)
{
    struct statistics self = {stretch, .timeline = {trace, note_interval, .context = &self}};
    struct replay replay;
    int status = 1;

    replay_init(&replay, trace, MERGE_BY_CAUSE,
                (struct replay_listener){&self, note_event, NULL, .message = note_message});
    while (status > 0)
        status = atomic_load_explicit(cancelled, memory_order_relaxed) ? error_set(err, "cancelled")
                                                                       : replay_step(&replay, err);
    timeline_visit_rest(&self.timeline, note_interval, &self);
    if (status == 0)
        json_append(out, describe(&self), JSON_REAL_PRECISION(4));
    replay_free(&replay);
    timeline_free(&self.timeline);
    map_free(&self.pairs);
    free(self.activities.items);
    free(self.processes.items);
    return status == 0 && self.failed ? error_no_memory(err) : status;
}
