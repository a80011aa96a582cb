#include "grid/task/child.h"

#include "common/base/array.h"
#include "common/base/file.h"
#include "common/base/list.h"
#include "common/base/random.h"
#include "grid/task/door.h"
#include "grid/wire/doorway.h"
#include "grid/wire/stream.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN_VARIABLES "RGMA_GRID_TASK"
enum { MAX_CALLERS = 64 };

struct caller {
    struct child *child;
    uint32_t number;
    struct stream *stream;
    struct list link;
};

struct child {
    child_sink *sink;
    void *context;
    pid_t pid; /* 0 once it has been waited for */
    struct stream *input, *output, *errors;
    size_t untold; /* of the input that was written */
    struct event *death;
    struct doorway *door;
    struct list callers;
    uint32_t caller_count, last_caller;
};

static size_t emit(struct child *self, enum packet_type type, uint32_t caller, const char *bytes,
                   size_t size)
{
    self->sink(self->context, (struct packet){caller, 0, type, (uint32_t)size, bytes});
    return size;
}

static void emit_number(struct child *self, enum packet_type type, int64_t number)
{
    struct buffer payload = {};

    fields_append(&payload, "i", number);
    emit(self, type, 0, payload.data, payload.size);
    buffer_free(&payload);
}

static size_t take_output(void *self, const char *bytes, size_t size)
{
    return emit(self, PACKET_DATA, 0, bytes, size);
}

static size_t take_errors(void *self, const char *bytes, size_t size)
{
    return emit(self, PACKET_STDERR, 0, bytes, size);
}

static void ignore_end(void *, struct fields)
{
}

static void tell_taken(void *context)
{
    struct child *self = context;
    size_t taken = self->untold - (self->input ? stream_unsent(self->input) : 0);

    if (taken >= INPUT_WINDOW / 4) {
        self->untold -= taken;
        emit_number(self, PACKET_TAKEN, (int64_t)taken);
    }
}

static void drop_caller(struct caller *caller)
{
    caller->child->caller_count--;
    list_remove(&caller->link);
    stream_finish(caller->stream);
    free(caller);
}

static size_t take_call(void *context, const char *bytes, size_t size)
{
    struct caller *caller = context;

    return emit(caller->child, PACKET_CALL, caller->number, bytes, size);
}

static void end_call(void *context, struct fields)
{
    struct caller caller = *(struct caller *)context;

    drop_caller(context);
    emit(caller.child, PACKET_HANG_UP, caller.number, "", 0);
}

static void admit_caller(void *context, int fd)
{
    static const struct stream_handlers handlers = {.bytes = take_call, .end = end_call};
    struct child *self = context;
    struct caller *caller = self->caller_count < MAX_CALLERS ? malloc(sizeof *caller) : NULL;

    if (!caller) {
        close(fd);
    } else if (!(caller->stream = stream_open(fd, &handlers, caller, &(struct error){}))) {
        free(caller);
    } else {
        caller->child = self;
        caller->number = ++self->last_caller;
        self->caller_count++;
        list_append(&self->callers, &caller->link);
    }
}

/* Until it has been waited for, its group's number cannot pass to another. */
static int finish(struct child *self)
{
    int status = 0;

    kill(-self->pid, SIGKILL);
    kill(self->pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(self->pid, &status, 0));
    self->pid = 0;
    return WIFSIGNALED(status) ? EXIT_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

static void on_death(int, short, void *context)
{
    struct child *self = context;
    int status = finish(self);

    stream_drain(self->output);
    stream_drain(self->errors);
    emit_number(self, PACKET_EXIT, status);
}

static int spawn(struct child *self, struct child_terms terms, const char *door, int pipes[3][2])
{
    char own[3][80];
    ARRAY(char *) variables = {}, argv = {};
    bool has_room = ARRAY_PUSH(variables, own[0]) && ARRAY_PUSH(variables, own[1]) &&
                    (!terms.count || ARRAY_PUSH(variables, own[2]));

    snprintf(own[0], sizeof own[0], DOOR_VARIABLE "=%s", door);
    snprintf(own[1], sizeof own[1], OWN_VARIABLES "=%" PRId64, terms.number);
    snprintf(own[2], sizeof own[2], OWN_VARIABLES "S=%" PRId64, terms.count);
    for (const char *word; has_room && fields_read(&terms.words, "t", &word);)
        has_room = ARRAY_PUSH(argv, (char *)word);
    for (char **each = environ; has_room && *each; each++)
        if (strncmp(*each, OWN_VARIABLES, strlen(OWN_VARIABLES)) != 0 &&
            strncmp(*each, DOOR_VARIABLE, strlen(DOOR_VARIABLE)) != 0)
            has_room = ARRAY_PUSH(variables, *each);

    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all;
    sigfillset(&all);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < 3; fd++)
        has_room &= posix_spawn_file_actions_adddup2(&actions, pipes[fd][fd > 0], fd) == 0;

    int cause = has_room && argv.count && ARRAY_PUSH(argv, NULL) && ARRAY_PUSH(variables, NULL)
                    ? posix_spawnp(&self->pid, argv.items[0], &actions, &attributes, argv.items,
                                   variables.items)
                    : ENOMEM;
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free((void *)variables.items);
    free((void *)argv.items);
    return cause;
}

static int watch(struct child *self, struct error *err)
{
    int fd = (int)syscall(SYS_pidfd_open, self->pid, 0);

    if (fd >= 0 && !(self->death = event_new(loop_base(), fd, EV_READ, on_death, self)))
        close(fd);
    return self->death && event_add(self->death, NULL) == 0
               ? 0
               : error_system(err, "cannot watch a process");
}

static int set_up(struct child *self, struct child_terms terms, struct error *err)
{
    static const struct stream_handlers handlers[] = {{.end = ignore_end, .sent = tell_taken},
                                                      {.bytes = take_output, .end = ignore_end},
                                                      {.bytes = take_errors, .end = ignore_end}};
    struct stream **streams[] = {&self->input, &self->output, &self->errors};
    int pipes[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    const char *program = "an empty command";
    char door[48];

    snprintf(door, sizeof door, "@rgma-grid-door-%" PRIx64, random_number());

    bool failed = !(self->door = doorway_open(door, admit_caller, self, err));
    for (int fd = 0; !failed && fd < 3; fd++)
        failed = pipe2(pipes[fd], O_CLOEXEC) < 0
                     ? error_system(err, "cannot make a pipe")
                     : !(*streams[fd] = stream_open(pipes[fd][fd == 0], &handlers[fd], self, err));
    fields_read(&(struct fields){terms.words.at, terms.words.size}, "t", &program);
    if (!failed && (errno = spawn(self, terms, door, pipes)))
        failed = error_system(err, "cannot run %s", program);

    int cause = errno;
    for (int fd = 0; fd < 3; fd++)
        file_close(pipes[fd][fd > 0]);
    errno = cause;
    return failed ? -1 : watch(self, err);
}

struct child *child_start(struct child_terms terms, struct error *err)
{
    struct child *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct child){terms.sink, .context = terms.context};
    list_init(&self->callers);
    if (set_up(self, terms, err) == 0)
        return self;

    int cause = errno;
    child_free(self);
    errno = cause;
    return NULL;
}

void child_take(struct child *child, struct packet packet)
{
    if (packet.type == PACKET_DATA) {
        if (child->input)
            stream_write(child->input, packet.payload, packet.size);
        child->untold += packet.size;
        tell_taken(child);
    } else if (packet.type == PACKET_DONE) {
        stream_finish(child->input);
        child->input = NULL;
    } else if (packet.type == PACKET_TERMINATE && child->pid) {
        kill(child->pid, SIGKILL);
    }
    LIST_EACH (struct caller, caller, &child->callers, link) {
        if (caller->number == packet.computation && packet.type == PACKET_CALL)
            stream_write(caller->stream, packet.payload, packet.size);
        else if (caller->number == packet.computation && packet.type == PACKET_HANG_UP)
            drop_caller(caller);
    }
}

void child_pause(struct child *child, bool paused)
{
    stream_pause(child->output, paused);
    stream_pause(child->errors, paused);
    LIST_EACH (struct caller, caller, &child->callers, link)
        stream_pause(caller->stream, paused);
}

int child_pid(const struct child *child)
{
    return child->pid;
}

void child_free(struct child *child)
{
    if (child->pid)
        finish(child);
    if (child->death) {
        int fd = event_get_fd(child->death);

        event_free(child->death);
        close(fd);
    }
    LIST_EACH (struct caller, caller, &child->callers, link)
        drop_caller(caller);
    doorway_close(child->door);
    stream_close(child->input);
    stream_close(child->output);
    stream_close(child->errors);
    free(child);
}
