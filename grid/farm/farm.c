/* Which tasks there are, and which of them run. */
#include "common/base/number.h"
#include "grid/farm/inner.h"
#include "grid/farm/lane.h"
#include "grid/task/child.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

enum { MAX_TASKS = 1000000, DESCRIPTORS_OF_A_TASK = 8, STARTS_IN_A_TURN = 8 };

struct farm farm;

static uint64_t key_of(uint32_t computation, uint32_t number)
{
    return (uint64_t)computation << 32 | number;
}

struct task *farm_find(uint32_t computation, uint32_t number)
{
    return map_find(&farm.tasks, &(uint64_t){key_of(computation, number)}, sizeof(uint64_t));
}

static struct task *task_after(const struct computation *group, const struct list *link)
{
    return link->next == &group->tasks ? NULL : LIST_MEMBER(link->next, struct task, in_group);
}

struct task *farm_first_of(uint32_t computation)
{
    const struct computation *group =
        map_find(&farm.computations, &computation, sizeof computation);

    return group ? task_after(group, &group->tasks) : NULL;
}

struct task *farm_next(const struct task *task)
{
    return task_after(task->group, &task->in_group);
}

size_t farm_count(void)
{
    return farm.tasks.count;
}

void farm_end_inputs(void)
{
    MAP_EACH (struct task, task, &farm.tasks)
        task_end_input(task);
}

static void leave_group(struct task *task)
{
    struct computation *group = task->group;

    list_remove(&task->in_group);
    group->arrived -= task->has_arrived;
    if (--group->count)
        barrier_review(group);
    else
        map_remove(&farm.computations, group);
}

static struct computation *obtain_group(uint32_t number)
{
    struct computation *group =
        map_obtain(&farm.computations, &number, sizeof number, sizeof *group);

    if (group && !group->count) {
        group->number = number;
        list_init(&group->tasks);
    }
    return group;
}

struct task *farm_add(uint32_t computation, uint32_t number, struct fields words, struct error *err)
{
    if (farm_find(computation, number) || farm.tasks.count == MAX_TASKS) {
        error_set(err, farm_find(computation, number) ? "that task has not ended"
                                                      : "there are a million tasks already");
        return NULL;
    }

    struct buffer copy = {};
    buffer_append(&copy, words.at, words.size);

    struct task *task = copy.failed
                            ? NULL
                            : map_obtain(&farm.tasks, &(uint64_t){key_of(computation, number)},
                                         sizeof(uint64_t), sizeof *task);
    struct computation *group = task ? obtain_group(computation) : NULL;
    if (!group) {
        if (task)
            map_remove(&farm.tasks, task);
        buffer_free(&copy);
        error_no_memory(err);
        return NULL;
    }
    *task = (struct task){computation, number, .words = copy, .group = group};
    group->count++;
    list_init(&task->callers);
    list_append(&group->tasks, &task->in_group);
    list_append(&farm.waiting, &task->in_state);
    farm.waiting_count++;
    loop_soon(farm.placing, 0);
    return task;
}

struct task *farm_take_waiting(const char *host)
{
    struct task *task = LIST_MEMBER(farm.waiting.next, struct task, in_state);

    list_remove(&task->in_state);
    list_append(&farm.running, &task->in_state);
    farm.waiting_count--;
    farm.running_count++;
    snprintf(task->host, sizeof task->host, "%s", host);
    task->started = clock_wall();
    task->attempts++;
    return task;
}

static void stop_running(struct task *task)
{
    callers_drop(task);
    if (task->child)
        child_free(task->child);
    if (task->slot)
        slot_release(task->slot);
    lane_end(task->lane);
    backlog_free(&task->results);
    list_remove(&task->in_state);
    --*(task->started ? &farm.running_count : &farm.waiting_count);
    task->child = NULL;
    task->slot = NULL;
    task->lane = NULL;
    loop_soon(farm.placing, 0);
}

void task_run_again(struct task *task)
{
    stop_running(task);
    echo_rewind(&task->echo);
    task->started = task->input_sent = task->input_taken = 0;
    task->input_is_closed = false;
    task->barriers_to_repeat = task->barriers;
    list_append(farm.waiting.next, &task->in_state); /* before the first */
    farm.waiting_count++;
}

void task_end(struct task *task, int status, const char *why)
{
    stop_running(task);
    ++*(status ? &farm.failed : &farm.succeeded);
    if (farm.terms->member)
        report_end_of(task, status);
    farm.terms->listener.done(task, status, why);
    leave_group(task);
    backlog_free(&task->kept);
    backlog_free(&task->input);
    echo_free(&task->echo);
    buffer_free(&task->words);
    map_remove(&farm.tasks, task);
}

void farm_terminate(uint32_t computation)
{
    for (struct task *task; (task = farm_first_of(computation));) {
        task->group->is_ending = true;
        task_end(task, EXIT_SIGNALLED + SIGKILL, NULL);
    }
}

static void take_from_child(void *task, struct packet packet)
{
    task_receive(task, packet);
}

static void start_here(struct task *task)
{
    struct error err;

    task->child = child_start((struct child_terms){{task->words.data, task->words.size},
                                                   task->number,
                                                   farm.terms->count,
                                                   take_from_child,
                                                   task},
                              &err);
    if (task->child)
        task_begin(task);
    else
        task_end(task, child_status_for(errno), err.message);
}

/* A few at a time, so that those that have ended are seen to. */
static void place(void *)
{
    struct rlimit descriptors;

    if (farm.terms->member) {
        crew_place();
        return;
    }
    getrlimit(RLIMIT_NOFILE, &descriptors);

    size_t jobs = MIN(farm.terms->jobs, descriptors.rlim_cur / DESCRIPTORS_OF_A_TASK);
    for (int i = 0; farm.waiting_count && farm.running_count < jobs && !farm.is_paused; i++) {
        if (i == STARTS_IN_A_TURN) {
            loop_soon(farm.placing, 0);
            return;
        }
        start_here(farm_take_waiting("localhost"));
    }
}

void farm_pause(bool paused)
{
    if (paused == farm.is_paused)
        return;
    farm.is_paused = paused;
    LIST_EACH (struct task, task, &farm.running, in_state)
        if (task->child)
            child_pause(task->child, paused);
    if (farm.terms->member)
        crew_pause(paused);
    loop_soon(farm.placing, 0);
}

int farm_start(const struct farm_terms *terms, struct error *err)
{
    farm.terms = terms;
    list_init(&farm.waiting);
    list_init(&farm.running);
    if (!(farm.placing = loop_timer(place, NULL, err)))
        return -1;
    if (!terms->member)
        return 0;

    const char *work = report_start(err);
    return work ? crew_start(work, err) : -1;
}

void farm_stop(void)
{
    bool is_cancelled = farm.tasks.count;

    MAP_EACH (struct computation, group, &farm.computations)
        farm_terminate(group->number);
    lanes_close();
    if (farm.terms->member) {
        crew_stop();
        report_stop(is_cancelled);
    }
}
