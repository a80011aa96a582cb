/* The process's spare cores, for work that is wanted soon. Its threads start on first use. */
#pragma once

#include "common/base/list.h"

#include <stddef.h>

/* Fill in `run`, and leave the rest zeroed. It may be used again once it has been awaited. */
struct task {
    void (*run)(struct task *task);
    struct list link;
    enum { TASK_IDLE, TASK_QUEUED, TASK_RUNNING, TASK_DONE } state;
};

/* How many tasks can run at once, the caller's included. */
size_t pool_width(void);
void pool_offer(struct task *task);
/* Returns when the task has run. The caller runs it if nobody else has begun, so nothing depends on
 * there being a free thread; and it helps with other tasks while it waits. */
void pool_await(struct task *task);
/* Returns when the task has run, or is sure not to. */
void pool_withdraw(struct task *task);
