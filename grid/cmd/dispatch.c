/* rgma-grid dispatch, and the barrier for its tasks. */
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "grid/cmd/command.h"
#include "grid/task/child.h"
#include "grid/task/door.h"
#include "grid/wire/packet_text.h"
#include "grid/wire/pump.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Input is read on while output waits, since a simple user writes all before it reads. */
#define MAX_UNSENT (32 * MIB)
#define MAX_COMMAND (100 * KIB)

static struct {
    struct farm_terms terms;
    struct stream *input, *output;
    bool is_text, has_ended, has_refused, skips_line;
    struct buffer room;
} dispatcher;

static void pace(void *)
{
    farm_pause(stream_is_full(dispatcher.output));
    stream_pause(dispatcher.input, stream_unsent(dispatcher.output) > MAX_UNSENT);
}

static void say(uint32_t computation, uint32_t task, enum packet_type type, const char *bytes,
                size_t size)
{
    static struct buffer out;

    buffer_clear(&out);
    (dispatcher.is_text ? packet_append_line : packet_append)(
        &out, (struct packet){computation, task, type, (uint32_t)size, bytes});
    if (out.failed) {
        log_line("out of memory");
        loop_stop(EXIT_OWN_FAILURE);
        return;
    }
    stream_write(dispatcher.output, out.data, out.size);
    pace(NULL);
}

static void refuse(struct packet packet, const char *why)
{
    dispatcher.has_refused = true;
    say(packet.computation, packet.task, PACKET_ERROR, why, strlen(why));
}

static void stop_if_done(size_t tasks)
{
    if (dispatcher.has_ended && !tasks)
        loop_stop(dispatcher.has_refused);
}

static void take_output(struct task *task, const char *bytes, size_t size)
{
    say(task->computation, task->number, PACKET_DATA, bytes, size);
}

static void start_again(struct task *task)
{
    say(task->computation, task->number, PACKET_RESTART, "", 0);
}

static void take_end(struct task *task, int status, const char *why)
{
    char text[12];

    if (why)
        refuse((struct packet){task->computation, .task = task->number}, why);
    say(task->computation, task->number, PACKET_DONE, text,
        (size_t)snprintf(text, sizeof text, "%d", status));
    stop_if_done(farm_count() - 1);
}

static void pass_barrier(uint32_t computation)
{
    say(computation, 0, PACKET_BARRIER, "", 0);
}

/* A C program may well send the zero at its command's end. */
static int add_task(struct packet packet, struct error *err)
{
    size_t size = strnlen(packet.payload, packet.size);
    struct buffer words = {};

    if (!size || size + 1 < packet.size || size > MAX_COMMAND)
        return error_set(err, "a command is text of 1 byte to %zu KB, without zero bytes",
                         MAX_COMMAND / KIB);
    fields_append(&words, "tt", "/bin/sh", "-c");
    field_append(&words,
                 (struct rgmagrid_field){RGMAGRID_TEXT, .data = packet.payload, .size = size});

    bool is_added =
        buffer_check(&words, err) == 0 &&
        farm_add(packet.computation, packet.task, (struct fields){words.data, words.size}, err);
    buffer_free(&words);
    return is_added ? 0 : -1;
}

static int broadcast(struct packet packet, struct error *err)
{
    struct task *task = farm_first_of(packet.computation);

    if (!task)
        return error_set(err, "that computation has no task");
    for (; task; task = farm_next(task))
        if (!task->input_has_ended && task_feed(task, packet.payload, packet.size, err) < 0)
            refuse((struct packet){packet.computation, .task = task->number}, err->message);
    return 0;
}

/* To close the input of a task that has just ended is no fault. */
static int carry_out(struct packet packet, struct error *err)
{
    struct task *task = farm_find(packet.computation, packet.task);

    if (!packet.payload)
        return error_set(err, "a payload has at most %zu MB", PACKET_MAX_SIZE / MIB);
    switch (packet.type) {
    case PACKET_NEWTASK:
        return add_task(packet, err);
    case PACKET_BROADCAST:
        return broadcast(packet, err);
    case PACKET_TERMINATE:
        farm_terminate(packet.computation);
        say(packet.computation, 0, PACKET_TERMINATE, "", 0);
        return 0;
    case PACKET_DONE:
        if (task)
            task_end_input(task);
        return 0;
    case PACKET_DATA:
    case PACKET_BARRIER:
        if (!task)
            return error_set(err, "there is no such task, or it has ended");
        if (packet.type == PACKET_DATA)
            return task_feed(task, packet.payload, packet.size, err);
        task_arrive(task);
        return 0;
    default:
        return error_set(err,
                         "the type must be NEWTASK, DATA, BROADCAST, DONE, TERMINATE or BARRIER");
    }
}

static void take_packet(void *, struct packet packet)
{
    struct error err;

    if (carry_out(packet, &err) < 0)
        refuse(packet, err.message);
}

static void take_whole_line(const char *line, size_t size)
{
    struct packet packet;
    struct error err;
    int status = packet_from_line(&packet, line, size, &dispatcher.room, &err);

    if (status < 0)
        refuse(packet, err.message);
    else if (status > 0)
        take_packet(NULL, packet);
}

static size_t take_line(void *, const char *bytes, size_t size)
{
    const char *end = memchr(bytes, '\n', size);
    bool was_skipping = dispatcher.skips_line;

    dispatcher.skips_line = !end && (was_skipping || size > PACKET_MAX_SIZE);
    if (end && !was_skipping)
        take_whole_line(bytes, (size_t)(end - bytes));
    if (dispatcher.skips_line && !was_skipping)
        take_packet(NULL, (struct packet){});
    return end ? (size_t)(end + 1 - bytes) : dispatcher.skips_line ? size : 0;
}

static void end_input(void *, struct fields rest)
{
    if (rest.size && dispatcher.is_text)
        take_whole_line(rest.at, rest.size);
    else if (rest.size)
        refuse((struct packet){}, "the input ends inside a packet");
    farm_end_inputs();
    dispatcher.has_ended = true;
    stop_if_done(farm_count());
}

static void end_output(void *, struct fields)
{
    loop_stop(EXIT_SIGNALLED + SIGPIPE);
}

static int run(struct options *options)
{
    static const struct stream_handlers packets = {take_packet, .end = end_input},
                                        lines = {.bytes = take_line, .end = end_input},
                                        output = {.end = end_output, .sent = pace};
    struct farm_terms *terms = &dispatcher.terms;
    struct error err;
    pthread_t writer;

    dispatcher.is_text = options->is_text;
    *terms = (struct farm_terms){{take_output, start_again, take_end, .barrier = pass_barrier},
                                 .jobs = (size_t)options->jobs ?: 1000,
                                 .command = "dispatch"};
    if (!options->uses_engines && options->farm_option) {
        log_line("--%s is for tasks on engines, so it needs --engines", options->farm_option);
        return EXIT_USAGE;
    }
    file_allow_many_descriptors();
    if ((options->uses_engines ? farm_terms_read(terms, options, &err) : loop_start(&err)) < 0 ||
        farm_start(terms, &err) < 0 ||
        !(dispatcher.output =
              stream_open(pump_start(STDOUT_FILENO, &writer, &err), &output, NULL, &err)) ||
        !(dispatcher.input = stream_open(pump_start(STDIN_FILENO, &(pthread_t){}, &err),
                                         dispatcher.is_text ? &lines : &packets, NULL, &err)))
        return command_fail(EXIT_OWN_FAILURE, &err);

    int status = loop_run();
    farm_stop();
    if (status > EXIT_SIGNALLED)
        return status;
    stream_flush(dispatcher.output);
    stream_close(dispatcher.output);

    void *has_failed;
    pthread_join(writer, &has_failed);
    return has_failed ? EXIT_SIGNALLED + SIGPIPE : status;
}

const struct command dispatch_command = {
    "dispatch",
    "[--text] [--jobs N | --engines [OPTION]...]",
    "Run tasks as the packets on standard input say, and write theirs to standard output.\n\n"
    "A packet is four little-endian numbers of 32 bits, and then its payload: computation, task, type\n"
    "and length. The types are, from 0: NEWTASK, DATA, BROADCAST, DONE, TERMINATE, BARRIER; and from\n"
    "the dispatcher also ERROR and RESTART.\n\n"
    "  --text               packets are lines, such as: 1 1 DATA hello\\n\n"
    "  --jobs N             how many tasks run here at once (1000)\n"
    "  --engines            run them on engines, for which the other options are\n" FARM_HELP
    "  --server URL         the R-GMA server\n\n"
    "It ends with its input and the last task: with 1 if it has sent an ERROR, and otherwise 0.\n",
    FARM_OPTIONS "text jobs engines ",
    0,
    0,
    run,
};

static int await_barrier(struct options *)
{
    if (door_await_barrier() == 0)
        return EXIT_SUCCESS;
    log_line("%s", errno == ENOENT ? "only a task has a barrier" : strerror(errno));
    return EXIT_FAILURE;
}

const struct command barrier_command = {
    "barrier",
    "",
    "In a task, wait until all the tasks of its computation or array have arrived.\n",
    "",
    0,
    0,
    await_barrier,
};
