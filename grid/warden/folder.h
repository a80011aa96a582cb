/* The task's folder, which is the present one: what goes in, and what comes back. */
#pragma once

#include "grid/task/terms.h"
#include "grid/wire/stream.h"

/* Copies the file from `fd`, which it closes. */
int folder_add(struct file_entry entry, int fd, struct error *err);
/* Sends the regular files that are new or changed, up to so many bytes. It waits for the stream,
 * and goes on after one that it cannot send. */
int folder_send_results(struct stream *out, int64_t most, struct error *err);
