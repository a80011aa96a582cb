/* Shows tasks in a trace. A task may be any program, on any host, so a small process of ours stands
 * in for it: that has a rank, a block while the task runs, and a message for each packet. Outside a
 * traced job there are no lanes, and these calls accept NULL. */
#pragma once

#include "grid/wire/packet.h"

struct lane *lane_begin(const char *name, uint32_t computation, uint32_t task, const char *host);
/* A packet has gone to the task, or come from it. Its type is the message's tag. */
void lane_send(struct lane *lane, enum packet_type type, size_t size);
void lane_receive(struct lane *lane, enum packet_type type, size_t size);
/* The next task may have it. */
void lane_end(struct lane *lane);
/* Waits for the processes to leave. */
void lanes_close(void);
