#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "grid/cmd/command.h"
#include "grid/task/child.h"
#include "grid/wire/pump.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { MAX_ARRAY = 100000, MAX_COMMAND_SHOWN = 1000 };

static struct {
    struct farm_terms terms;
    bool is_array;
    struct stream *input;
    uint32_t first_failed;
    int status;
    size_t ended;
} submission;

static void print(void *, const char *bytes, size_t size)
{
    struct error err;

    if (file_write(STDOUT_FILENO, bytes, size, &err) == 0)
        return;
    if (errno == EPIPE)
        loop_stop(EXIT_SIGNALLED + SIGPIPE);
    else
        loop_stop(command_fail(EXIT_OWN_FAILURE, &err));
}

/* Each task of an array prints all at once, so that no two are mixed. */
static void take_output(struct task *task, const char *bytes, size_t size)
{
    struct error err;

    if (!submission.is_array)
        print(NULL, bytes, size);
    else if (backlog_add(&task->kept, bytes, size, &err) < 0)
        loop_stop(command_fail(EXIT_OWN_FAILURE, &err));
}

static void start_again(struct task *task)
{
    backlog_free(&task->kept);
    if (!submission.is_array)
        log_line("the task printed something else when it ran again, so its output starts again");
}

static void take_end(struct task *task, int status, const char *why)
{
    struct error err;

    stream_close(submission.input);
    submission.input = NULL;
    if (backlog_pour(&task->kept, print, NULL, &err) < 0)
        loop_stop(command_fail(EXIT_OWN_FAILURE, &err));
    if (why)
        log_line("%s", why);
    if (status && submission.is_array && !loop_is_stopping())
        log_line("task %u exited with %d", task->number, status);
    if (status && (!submission.status || task->number < submission.first_failed)) {
        submission.status = status;
        submission.first_failed = task->number;
    }
    if (++submission.ended == (size_t)submission.terms.count)
        loop_stop(submission.status);
}

static void pace_input(struct task *task)
{
    stream_pause(submission.input, task->input.size - task->input_sent > (int64_t)INPUT_WINDOW);
}

static size_t take_input(void *task, const char *bytes, size_t size)
{
    struct error err;

    if (task_feed(task, bytes, size, &err) < 0)
        loop_stop(command_fail(EXIT_OWN_FAILURE, &err));
    pace_input(task);
    return size;
}

static void end_input(void *task, struct fields)
{
    task_end_input(task);
}

static void append_word(struct buffer *words, const char *word, uint32_t number)
{
    struct buffer filled = {};

    for (const char *mark; submission.is_array && (mark = strstr(word, "{}")); word = mark + 2)
        buffer_printf(&filled, "%.*s%u", (int)(mark - word), word, number);
    buffer_append_text(&filled, word);
    fields_append(words, "t", buffer_text(&filled));
    words->failed |= filled.failed;
    buffer_free(&filled);
}

/* A terminal is not read, or a submission in the background would be stopped for it. */
static int add_task(uint32_t number, const char *program, char **arguments, struct error *err)
{
    static const struct stream_handlers handlers = {.bytes = take_input, .end = end_input};
    struct buffer words = {};

    fields_append(&words, "t", program);
    while (*arguments)
        append_word(&words, *arguments++, number);

    struct task *task = buffer_check(&words, err) < 0
                            ? NULL
                            : farm_add(0, number, (struct fields){words.data, words.size}, err);
    buffer_free(&words);
    if (!task)
        return -1;
    if (submission.is_array || isatty(STDIN_FILENO)) {
        task_end_input(task);
        return 0;
    }
    submission.input =
        stream_open(pump_start(STDIN_FILENO, &(pthread_t){}, err), &handlers, task, err);
    return submission.input ? 0 : -1;
}

static int run_traced(const struct options *options)
{
    char tracer[PATH_MAX], self[PATH_MAX];
    char *start[] = {tracer, "run", "--view", "--", self};
    ARRAY(char *) argv = {};
    struct error err;
    bool has_room = true;

    if (file_installed(tracer, "bin/grm", &err) < 0 ||
        file_installed(self, "bin/rgma-grid", &err) < 0)
        return command_fail(EXIT_OWN_FAILURE, &err);
    for (size_t i = 0; i < COUNT_OF(start); i++)
        has_room &= ARRAY_PUSH(argv, start[i]);
    for (char **word = options->argv; *word; word++)
        has_room &= ARRAY_PUSH(argv, *word);
    if (has_room && ARRAY_PUSH(argv, NULL))
        execv(tracer, argv.items);
    error_system(&err, "cannot run %s", tracer);
    free((void *)argv.items);
    return command_fail(EXIT_OWN_FAILURE, &err);
}

static int run(struct options *options)
{
    static struct buffer program, line, command;
    struct farm_terms *terms = &submission.terms;
    struct error err;

    if (options->traces && !getenv("GRM_MONITOR"))
        return run_traced(options);
    if (options->array > MAX_ARRAY) {
        log_line("an array has at most %d tasks", MAX_ARRAY);
        return EXIT_USAGE;
    }
    for (char **word = options->operands; *word && line.size < MAX_COMMAND_SHOWN; word++)
        buffer_printf(&line, "%s%.*s", line.size ? " " : "", MAX_COMMAND_SHOWN, *word);
    text_append_utf8(&command, buffer_text(&line));
    submission.is_array = options->array;
    *terms = (struct farm_terms){{take_output, start_again, take_end, .input_sent = pace_input},
                                 MAX(options->array, 1),
                                 .command = buffer_text(&command)};
    if (cargo_add_program(&terms->cargo, options->operands[0], &program, &err) < 0)
        return command_fail(child_status_for(errno), &err);
    if (farm_terms_read(terms, options, &err) < 0 || farm_start(terms, &err) < 0)
        return command_fail(EXIT_OWN_FAILURE, &err);
    for (uint32_t number = 1; number <= terms->count; number++)
        if (add_task(number, buffer_text(&program), options->operands + 1, &err) < 0)
            return command_fail(EXIT_OWN_FAILURE, &err);

    int status = loop_run();
    farm_stop();
    return status;
}

const struct command submit_command = {
    "submit",
    "[OPTION]... PROGRAM [ARGUMENT]...",
    "Run a program on the least loaded engine that fits, and bring back the files that it makes.\n\n"
    "  --array N            run N tasks; {} in an argument, and $RGMA_GRID_TASK, is each one's number\n"
    "  --trace              show the tasks in PROVE\n" FARM_HELP
    "  --server URL         the R-GMA server\n\n"
    "It exits as the program did, or as an array's first task that failed; with 127 if the program is\n"
    "not found, and 125 for a failure of its own.\n",
    FARM_OPTIONS "array trace ",
    1,
    INT_MAX,
    run,
};
