#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/text.h"
#include "grm/cmd/command.h"
#include "grm/merge/replay.h"

#include <unistd.h>

#define FLUSH_SIZE (64 * KIB)

static void append_value(struct buffer *line, const char *label, struct value value)
{
    char scratch[VALUE_SPELLING_SIZE];

    if (value.type == VALUE_NULL)
        return;
    buffer_append_text(line, label);
    text_append_printable(line, value_spell(value, scratch));
}

static bool append_event(void *context, const struct event *event)
{
    struct buffer *line = context;
    static const struct {
        size_t column;
        const char *label;
    } details[] = {
        {Event_Name, " "},        {Event_Peer, " peer="},         {Event_Tag, " tag="},
        {Event_Comm, " comm="},   {Event_Bytes, " bytes="},       {Event_Request, " request="},
        {Event_Value, " value="}, {Event_OutsideNs, " outside="}, {Event_Site, " at "},
    };

    append_value(line, "", value_integer(event->time));
    append_value(line, " process=", value_unless_none(event->thread->process->number));
    append_value(line, " rank=", value_unless_none(event_rank(event)));
    append_value(line, " thread=", value_unless_none(event->thread->number));
    append_value(line, " ", value_text(event_kind_names[event->kind]));
    for (size_t i = 0; i < COUNT_OF(details); i++)
        append_value(line, details[i].label, event_value(event, details[i].column));
    buffer_append_text(line, event->late ? " (late)\n" : "\n");
    return true;
}

static int print_available(struct replay *replay, struct buffer *lines, struct error *err)
{
    int status = 1;

    while (status > 0) {
        lines->size = 0;
        while (lines->size < FLUSH_SIZE && (status = replay_step(replay, err)) > 0)
            continue;
        if (status < 0 || buffer_check(lines, err) < 0 ||
            file_write(STDOUT_FILENO, lines->data, lines->size, err) < 0)
            return -1;
    }
    return 0;
}

static int print_events(struct trace *trace, struct error *err)
{
    struct replay replay;
    struct buffer lines = {0};
    int status = 0;

    replay_init(&replay, trace, MERGE_BY_TIME,
                (struct replay_listener){&lines, .event = append_event});
    while (status == 0 && (status = print_available(&replay, &lines, err)) == 0 && !trace->finished)
        status = trace_wait(trace, err);
    buffer_free(&lines);
    replay_free(&replay);
    return status;
}

static int run(const struct options *options)
{
    const char *path = options->operands[0];
    struct error err;

    if (options->format)
        return command_finish(sql_print(path, "SELECT * FROM Event", options->format, true, &err),
                              &err);

    struct trace *trace = trace_open(path, log_warning, &err);
    int status = trace ? print_events(trace, &err) : -1;
    trace_close(trace);
    return command_finish(status, &err);
}

const struct command stream_command = {
    "stream",
    "[--format grid|csv|json] FILE",
    "Print the events of all processes in order of time, until the job ends.\n\n"
    "A line starts with the event's time, in nanoseconds since the Unix epoch.\n",
    "f",
    1,
    run,
};
