#include "grm/merge/replay.h"

void replay_init(struct replay *replay, struct trace *trace, enum merge_order order,
                 struct replay_listener listener)
{
    bool may_correct = trace->clock_error || !trace->finished;

    *replay = (struct replay){
        .listener = listener,
        .merge = {.reader.trace = trace,
                  .order = order == MERGE_BY_THREAD && may_correct ? MERGE_BY_CAUSE : order},
        .causality = {&replay->merge, .messages = &replay->messages},
        .pairs = listener.message || may_correct,
        .blocks = {.trace = trace, .emit = listener.block, .context = listener.context},
        .messages = {.emit = listener.message, .context = listener.context},
    };
}

void replay_free(struct replay *replay)
{
    merge_free(&replay->merge);
    blocks_free(&replay->blocks);
    messages_free(&replay->messages);
    causality_free(&replay->causality);
}

static void prepare(struct replay *replay, const struct trace_thread *thread)
{
    replay->prepared = thread;
    if (replay->merge.order != MERGE_BY_CAUSE || !merge_is_wide(&replay->merge))
        return;
    if (replay->listener.prepare)
        replay->listener.prepare(replay->listener.context, thread);
    blocks_prepare(&replay->blocks, thread);
    messages_prepare(&replay->messages, thread->process);
}

static inline bool play(struct replay *replay, const struct event *event)
{
    const struct replay_listener *listener = &replay->listener;

    if (event->thread != replay->prepared)
        prepare(replay, event->thread);
    if (event->kind >= EVENT_SEND && replay->merge.reader.trace->clock_error) {
        int admitted = causality_admit(&replay->causality, event);

        if (admitted <= 0)
            return admitted == 0;
    }
    if (listener->event && !listener->event(listener->context, event))
        return false;
    if ((listener->block || listener->message) && !blocks_add(&replay->blocks, event, replay->note))
        return false;
    if (!replay->pairs || event->kind < EVENT_SEND)
        return true;

    const struct block *call =
        listener->message ? blocks_innermost(&replay->blocks, event->thread) : NULL;
    return messages_add(&replay->messages, event, call ? call->start : NONE, replay->note);
}

int replay_step(struct replay *replay, struct error *err)
{
    struct event event;
    int status = merge_next(&replay->merge, &event, err);
    bool enough_memory;

    if (status > 0)
        enough_memory = play(replay, &event);
    else if (status < 0 || !replay->merge.reader.trace->finished || replay->ended ||
             replay->leaves_open)
        return status;
    else if (!replay->blocks_ended)
        enough_memory = blocks_finish_one(&replay->blocks, &replay->blocks_ended);
    else
        enough_memory = messages_finish_one(&replay->messages, &replay->ended);
    return enough_memory ? 1 : error_no_memory(err);
}

int replay_run(struct replay *replay, struct error *err)
{
    int status;

    while ((status = replay_step(replay, err)) > 0)
        continue;
    return status;
}
