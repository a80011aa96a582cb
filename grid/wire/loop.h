/* The process's one event loop, which is libevent's. Only the main thread uses it. */
#pragma once

#include "common/base/error.h"

#include <event2/event.h>
#include <stdint.h>

typedef void loop_callback(void *context);

/* Call it first. It also has a broken pipe or a limit on file size give an error, not a signal. */
int loop_start(struct error *err);
struct event_base *loop_base(void);
/* Returns the status that it was stopped with: 128 plus the signal for SIGINT, SIGTERM or SIGHUP.
 */
int loop_run(void);
void loop_stop(int status);
bool loop_is_stopping(void);

/* These two last as long as the process. */
int loop_every(int64_t period, loop_callback *call, void *context, struct error *err);
struct event *loop_timer(loop_callback *call, void *context, struct error *err);
/* Has it called once after `delay`, unless it is due already. */
void loop_soon(struct event *timer, int64_t delay);
