#pragma once

#include "grm/monitor/process.h"

/* Learns the points that the process has defined since the last call, and publishes the members
 * of its new communicators. It stops for good at a definition that makes no sense. */
void definitions_read(struct process *process, int64_t now);
