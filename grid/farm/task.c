/* What goes to one running task, and what comes from it. */
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "grid/farm/inner.h"
#include "grid/farm/lane.h"
#include "grid/farm/results.h"
#include "grid/task/child.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define MAX_UNREAD ((int64_t)GIB)

void task_send(struct task *task, struct packet packet)
{
    if (task->child)
        child_take(task->child, packet);
    else if (task->slot)
        slot_send(task->slot, packet);
}

/* A local task says that it has taken some while it is being sent, and is then sent more. */
static int send_input(struct task *self, struct error *err)
{
    static char bytes[64 * KIB];
    static bool is_sending;
    int status = 0;

    if (is_sending || (!self->child && !self->slot))
        return 0;
    is_sending = true;
    while (self->input_sent < self->input.size &&
           self->input_sent - self->input_taken < (int64_t)INPUT_WINDOW) {
        size_t size = MIN((size_t)(self->input.size - self->input_sent), sizeof bytes);

        if ((status = backlog_read(&self->input, self->input_sent, bytes, size, err)) < 0)
            break;
        self->input_sent += (int64_t)size;
        lane_send(self->lane, PACKET_DATA, size);
        task_send(self, (struct packet){0, 0, PACKET_DATA, (uint32_t)size, bytes});
    }
    is_sending = false;
    if (self->input_sent == self->input.size && self->input_has_ended && !self->input_is_closed) {
        self->input_is_closed = true;
        lane_send(self->lane, PACKET_DONE, 0);
        task_send(self, (struct packet){0, 0, PACKET_DONE, 0, ""});
    }
    if (self->input_sent == self->input.size && self->child) { /* which will never run again */
        self->input_taken -= self->input_sent;
        self->input_sent = 0;
        backlog_free(&self->input);
    }
    if (farm.terms->listener.input_sent)
        farm.terms->listener.input_sent(self);
    return status;
}

int task_feed(struct task *task, const char *bytes, size_t size, struct error *err)
{
    if (task->input_has_ended)
        return error_set(err, "the task's input has been closed");
    if (task->input.size - task->input_sent > MAX_UNREAD)
        return error_set(err, "the task has left 1 GB of input unread");
    return backlog_add(&task->input, bytes, size, err) < 0 ? -1 : send_input(task, err);
}

void task_end_input(struct task *task)
{
    task->input_has_ended = true;
    send_input(task, &(struct error){});
}

/* A dispatcher's commands are all for the shell. */
static const char *name_of(const struct task *self)
{
    struct fields words = {self->words.data, self->words.size};
    const char *first = "", *option, *command;

    return fields_read(&words, "ttt", &first, &option, &command) && !strcmp(option, "-c")
               ? command
               : basename(first);
}

void task_begin(struct task *task)
{
    const char *name = name_of(task);
    char word[64];
    struct error err;

    snprintf(word, sizeof word, "%.*s", (int)strcspn(name, " \t\n;"), name);
    task->lane = lane_begin(word, task->computation, task->number, task->host);
    lane_send(task->lane, PACKET_NEWTASK, task->words.size);
    if (send_input(task, &err) < 0)
        task_end(task, EXIT_OWN_FAILURE, err.message);
}

static void pass_output(void *task, const char *bytes, size_t size)
{
    farm.terms->listener.output(task, bytes, size);
}

static void start_output_again(void *task)
{
    farm.terms->listener.restart(task);
}

static void finish(struct task *self, struct fields fields, struct echo_listener listener)
{
    int64_t status = EXIT_OWN_FAILURE;
    struct error err;

    fields_read(&fields, "i", &status);
    lane_receive(self->lane, PACKET_DONE, (size_t)self->results.size);

    bool failed =
        (echo_end(&self->echo, listener, &err) | results_write(&self->results, AT_FDCWD, &err)) < 0;
    task_end(self, (failed && !status) || status >> 8 ? EXIT_OWN_FAILURE : (int)status,
             failed ? err.message : NULL);
}

/* A child is in the middle of a call, and says EXIT once it has been killed. */
static void give_up(struct task *self, const struct error *err)
{
    if (self->child) {
        log_line("%s", err->message);
        task_send(self, (struct packet){.type = PACKET_TERMINATE});
    } else {
        task_end(self, EXIT_OWN_FAILURE, err->message);
    }
}

void task_receive(struct task *task, struct packet packet)
{
    struct echo_listener listener = {pass_output, start_output_again, task};
    struct fields fields = fields_of(packet);
    struct error err;
    int64_t taken;
    int status = 0;

    if (packet.type == PACKET_DATA)
        lane_receive(task->lane, PACKET_DATA, fields.size);
    if (packet.type == PACKET_DATA && task->child) {
        pass_output(task, fields.at, fields.size);
    } else if (packet.type == PACKET_DATA) {
        status = echo_add(&task->echo, fields.at, fields.size, listener, &err);
    } else if (packet.type == PACKET_STDERR) {
        file_write(STDERR_FILENO, fields.at, fields.size, &err);
    } else if (packet.type == PACKET_TAKEN && fields_read(&fields, "i", &taken)) {
        task->input_taken += MIN(MAX(taken, 0), task->input_sent - task->input_taken);
        status = send_input(task, &err);
    } else if ((packet.type == PACKET_FILE || packet.type == PACKET_CHUNK) && task->slot) {
        status = results_add(&task->results, packet, 2 * slot_disk(task->slot), &err);
    } else if (packet.type == PACKET_CALL || packet.type == PACKET_HANG_UP) {
        callers_receive(task, packet);
    } else if (packet.type == PACKET_EXIT) {
        finish(task, fields, listener);
    }
    if (status < 0)
        give_up(task, &err);
}
