/* Chrome's trace events, which Perfetto reads. Times are microseconds from the first event. */
#include "common/format/json.h"
#include "grm/analysis/words.h"
#include "grm/export/export.h"

struct writer {
    FILE *file;
    struct buffer text;
    int64_t origin, flows;
};

static void put_name(struct writer *self, const char *key, const struct name *name)
{
    buffer_append_text(&self->text, key);
    json_append_text(&self->text, name ? name->text : "");
}

static void put_integer(struct writer *self, const char *key, int64_t integer)
{
    if (integer == NONE)
        return;
    buffer_append_text(&self->text, key);
    value_append_number(&self->text, value_integer(integer));
}

static void put_time(struct writer *self, const char *key, int64_t ns)
{
    put_integer(self, key, MAX(ns, 0) / 1000);
    buffer_append(&self->text,
                  (char[]){'.', (char)('0' + MAX(ns, 0) / 100 % 10),
                           (char)('0' + MAX(ns, 0) / 10 % 10), (char)('0' + MAX(ns, 0) % 10)},
                  4);
}

/* Perfetto takes 0 for the idle task. */
static void begin(struct writer *self, const char *phase, const struct trace_thread *thread,
                  int64_t time)
{
    buffer_append_text(&self->text, ",\n{\"ph\":");
    buffer_append_text(&self->text, phase);
    put_integer(self, ",\"pid\":", (int64_t)thread->process->index + 1);
    put_integer(self, ",\"tid\":", (int64_t)thread->index + 1);
    put_time(self, ",\"ts\":", time - self->origin);
}

static bool end(struct writer *self, const char *closing)
{
    buffer_append_text(&self->text, closing);
    if (self->text.size > 256 * KIB)
        export_flush(self->file, &self->text);
    return !self->text.failed;
}

static bool put_event(void *context, const struct event *event)
{
    struct writer *self = context;

    if (self->origin == NONE)
        self->origin = event->time;
    if (event->kind < EVENT_COUNTER)
        return true;

    struct value value = event_value(event, Event_Value);
    begin(self, event->kind == EVENT_COUNTER ? "\"C\"" : "\"i\",\"s\":\"t\"", event->thread,
          event->time);
    if (event->name)
        put_name(self, ",\"name\":", event->name);
    else
        buffer_printf(&self->text, ",\"name\":\"%s\"", event_kind_names[event->kind]);
    if (!value.type)
        return end(self, "}");
    buffer_append_text(&self->text, ",\"args\":{\"value\":");
    value_append_number(&self->text, value);
    return end(self, "}}");
}

static bool put_block(void *context, const struct block *block)
{
    struct writer *self = context;

    begin(self, "\"X\"", block->thread, block->start);
    put_time(self, ",\"dur\":", block->end - block->start);
    put_name(self, ",\"name\":", block->name);
    put_name(self, ",\"args\":{\"site\":", block->site);
    put_integer(self, ",\"bytes\":", block->bytes);
    put_integer(self, ",\"calls\":", block->calls > 1 ? block->calls : NONE);
    return end(self, "}}");
}

/* A flow's end is tied to the block around it, and a call ends at the moment of its receive. */
static bool put_message(void *context, const struct message *message)
{
    struct writer *self = context;
    const struct message_end *send = &message->send, *receive = &message->receive;

    if (!send->thread || !receive->thread)
        return true;
    begin(self, "\"s\"", send->thread, send->time);
    put_integer(self, ",\"id\":", ++self->flows);
    put_integer(self, ",\"cat\":\"message\",\"name\":\"message\",\"args\":{\"tag\":",
                MAX(message->channel.tag, INT32_MIN));
    put_integer(self, ",\"bytes\":", send->bytes);
    end(self, "}}");
    begin(self, "\"f\",\"bp\":\"e\"", receive->thread,
          receive->time - (receive->waiting_since != NONE && receive->time > send->time));
    put_integer(self, ",\"id\":", self->flows);
    return end(self, ",\"cat\":\"message\",\"name\":\"message\"}");
}

static void put_names(struct writer *self, const struct replay *replay)
{
    MAP_EACH (struct trace_thread, thread, &replay->merge.reader.threads) {
        begin(self, "\"M\",\"name\":\"process_name\"", thread, self->origin);
        buffer_printf(&self->text, ",\"args\":{\"name\":\"%s\"}}",
                      say_process(thread->process).text);
        begin(self, "\"M\",\"name\":\"thread_name\"", thread, self->origin);
        buffer_printf(&self->text, ",\"args\":{\"name\":\"thread %lld\"}}",
                      (long long)MAX(thread->number, -1));
    }
}

int export_chrome(struct trace *trace, const char *path, struct error *err)
{
    struct writer self = {export_open(path, err), .origin = NONE};
    struct replay replay;

    if (!self.file)
        return -1;
    put_name(&self,
             "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"job\","
             "\"args\":{\"name\":",
             trace->job);
    end(&self, "}}");
    replay_init(&replay, trace, MERGE_BY_TIME,
                (struct replay_listener){&self, put_event, put_block, .message = put_message});

    int status = export_replay(&replay, err);
    put_names(&self, &replay);
    end(&self, "\n]}\n");
    replay_free(&replay);
    return export_close(self.file, &self.text, status, err);
}
