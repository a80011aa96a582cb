/* A task's door is a socket that leads to whoever submitted it. The first byte says what a caller
 * has come for. */
#pragma once

#define DOOR_VARIABLE "RGMA_GRID_DOOR"
#define CONFINED_VARIABLE "RGMA_GRID_CONFINED"

enum door_errand { DOOR_BARRIER = 'B', DOOR_SPACE = 'S' };

/* Whether this is a confined task, which reaches no server. */
bool door_is_only_way(void);
/* These two set errno on a failure: to ENOENT outside a task. */
int door_knock(enum door_errand errand);
int door_await_barrier(void);
