/* The dispatcher's packets as lines: COMPUTATION TASK TYPE, and then a space and the payload with
 * the escapes of escape.h. */
#pragma once

#include "grid/wire/packet.h"

/* `line` has no line end. Returns 1 with a packet whose payload is in `room`, 0 for a blank line or
 * a comment, or -1 with as much of the packet's head as could be read. */
int packet_from_line(struct packet *packet, const char *line, size_t size, struct buffer *room,
                     struct error *err);
void packet_append_line(struct buffer *out, struct packet packet);
