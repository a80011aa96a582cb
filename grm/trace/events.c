/* The calls of grmtrace.h that record an event. */
#include "grm/trace/recorder.h"

#include <grmtrace.h>

void grmtrace_begin(uint32_t point)
{
    recorder_put(RECORDER_NOW, record_what(RECORD_BEGIN, point), 0);
}

void grmtrace_end(void)
{
    recorder_put(RECORDER_NOW, RECORD_END, 0);
}

void grmtrace_mark(uint32_t point)
{
    recorder_put(RECORDER_NOW, record_what(RECORD_MARK, point), 0);
}

static void put_message(enum record_kind kind, uint32_t point, int peer, int tag, int64_t bytes)
{
    recorder_put_message(RECORDER_NOW, record_what(kind, point),
                         (struct envelope){peer, tag, COMM_BY_HAND, bytes, -1});
}

void grmtrace_send(uint32_t point, int peer, int tag, int64_t bytes)
{
    put_message(RECORD_SEND, point, peer, tag, bytes);
}

void grmtrace_receive(uint32_t point, int peer, int tag, int64_t bytes)
{
    put_message(RECORD_RECEIVE, point, peer, tag, bytes);
}

void grmtrace_counter(uint32_t point, double value)
{
    struct ring *ring = recorder_enter(sizeof(struct value_record));

    if (ring) {
        *(struct value_record *)ring_head(ring) = (struct value_record){
            {recorder_ticks(), record_what(RECORD_COUNTER, point), 0}, .real = value};
        recorder_leave(ring, sizeof(struct value_record));
    }
}
