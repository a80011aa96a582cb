/* This process's part in a traced job: its arena, and its way to the local monitor. Between calls
 * it holds no descriptor, so the program may close what it likes. */
#pragma once

#include "grm/trace/arena.h"

#include <signal.h>

/* How long a thread waits for a monitor that makes no progress. */
#define SESSION_PATIENCE (2 * SECOND)

struct session {
    char *base;
    struct arena_header *header;
    struct arena_layout layout;
    /* The lock guards these. */
    size_t chunks_end, definitions_end; /* how far each part is in use, or writable */
    struct ring *free_rings;
    int32_t thread_count;
};

/* Attaches to the monitor at the first call. Returns NULL outside a traced job. */
struct session *session_get(void);

/* Signals are blocked while the lock is held, so a handler can record too. */
void session_lock(sigset_t *saved);
void session_unlock(const sigset_t *saved);

/* Makes this part of the arena writable. */
bool session_open_range(struct session *session, size_t offset, size_t size);

/* Wakes the monitor. False if it is gone for good. */
bool session_ring_bell(void);
