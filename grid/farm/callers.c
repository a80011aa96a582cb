/* Those who come to a task's door: to wait at the barrier, or on their way to a space. */
#include "grid/farm/inner.h"
#include "grid/farm/lane.h"
#include "grid/task/door.h"

enum { MAX_CALLERS = 100 };

struct caller {
    struct task *task;
    uint32_t number;
    struct stream *errand; /* NULL at the barrier */
    struct list link;
};

static void drop(struct caller *self)
{
    list_remove(&self->link);
    stream_finish(self->errand);
    free(self);
}

void callers_drop(struct task *task)
{
    LIST_EACH (struct caller, caller, &task->callers, link)
        drop(caller);
}

static size_t pass_back(void *context, const char *bytes, size_t size)
{
    struct caller *self = context;

    task_send(self->task, (struct packet){self->number, 0, PACKET_CALL, (uint32_t)size, bytes});
    return size;
}

static void hang_up(void *context, struct fields)
{
    struct caller *self = context;

    task_send(self->task, (struct packet){self->number, 0, PACKET_HANG_UP, 0, ""});
    drop(self);
}

static void let_pass(struct caller *self)
{
    lane_send(self->task->lane, PACKET_BARRIER, 0);
    pass_back(self, "", 1);
    hang_up(self, (struct fields){});
}

/* One that had arrived, and is running again, passes this barrier too when it gets there. */
void barrier_review(struct computation *group)
{
    if (group->arrived < group->count || group->is_ending)
        return;
    group->arrived = 0;
    LIST_EACH (struct task, task, &group->tasks, in_group) {
        bool has_passed = false;

        LIST_EACH (struct caller, caller, &task->callers, link) {
            if (!caller->errand) {
                has_passed = true;
                let_pass(caller);
            }
        }
        task->barriers += task->is_at_door;
        task->barriers_to_repeat += task->is_at_door && !has_passed;
        task->has_arrived = task->is_at_door = false;
    }
    if (farm.terms->listener.barrier)
        farm.terms->listener.barrier(group->number);
}

void task_arrive(struct task *task)
{
    task->group->arrived += !task->has_arrived;
    task->has_arrived = true;
    barrier_review(task->group);
}

static void admit(struct task *task, struct packet packet)
{
    static const struct stream_handlers handlers = {.bytes = pass_back, .end = hang_up};
    struct caller *self = malloc(sizeof *self);
    struct error err;

    if (!self) {
        task_send(task, (struct packet){packet.computation, 0, PACKET_HANG_UP, 0, ""});
        return;
    }
    *self = (struct caller){task, .number = packet.computation};
    list_append(&task->callers, &self->link);
    if (*packet.payload == DOOR_BARRIER) {
        lane_receive(task->lane, PACKET_BARRIER, 0);
        if (task->barriers_to_repeat) {
            task->barriers_to_repeat--;
            let_pass(self);
        } else {
            task->is_at_door = true;
            task_arrive(task);
        }
    } else if (*packet.payload == DOOR_SPACE &&
               (self->errand =
                    stream_open(errand_start(&farm.terms->errands, &err), &handlers, self, &err))) {
        stream_write(self->errand, packet.payload + 1, packet.size - 1);
    } else {
        hang_up(self, (struct fields){});
    }
}

void callers_receive(struct task *task, struct packet packet)
{
    size_t count = 0;

    LIST_EACH (struct caller, caller, &task->callers, link) {
        count++;
        if (caller->number != packet.computation)
            continue;
        if (packet.type == PACKET_HANG_UP)
            drop(caller);
        else if (caller->errand && packet.payload)
            stream_write(caller->errand, packet.payload, packet.size);
        return;
    }
    if (packet.type == PACKET_CALL && packet.payload && packet.size && count < MAX_CALLERS)
        admit(task, packet);
}
