/* The shell at a terminal: line editing, saved history and completion. */
#pragma once

#include "cli/session.h"

void terminal_run(struct session *session);
