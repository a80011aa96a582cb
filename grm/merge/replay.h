/* Plays a trace from its start, and gives out its events, blocks and messages. Every view and
 * every query of those goes through here. */
#pragma once

#include "grm/merge/blocks.h"
#include "grm/merge/causality.h"

/* Each may be NULL, and returns false if memory ran out. A block comes when it ends, and a message
 * once both its ends are known. */
struct replay_listener {
    void *context;
    bool (*event)(void *context, const struct event *event);
    bool (*block)(void *context, const struct block *block);
    bool (*message)(void *context, const struct message *message);
    /* A hint that several events of this thread follow, and that it has not been seen for long. */
    void (*prepare)(void *context, const struct trace_thread *thread);
};

struct replay {
    struct replay_listener listener;
    struct merge merge;
    struct blocks blocks;
    struct messages messages;
    struct causality causality;
    bool pairs;    /* messages, which that needs even if nobody listens to them */
    uint64_t note; /* the listener may set it for an event; that event's message or collective keeps
                      it */
    const struct trace_thread *prepared;
    bool leaves_open; /* set it to keep what is unfinished when the trace ends */
    bool blocks_ended, ended;
};

/* Borrows `trace`. */
void replay_init(struct replay *replay, struct trace *trace, enum merge_order order,
                 struct replay_listener listener);
void replay_free(struct replay *replay);

/* Takes one small step. Returns 1; 0 at the end, or until the trace is refreshed; or -1. */
int replay_step(struct replay *replay, struct error *err);
/* Takes all the steps that there are. Returns 0 or -1. */
int replay_run(struct replay *replay, struct error *err);
