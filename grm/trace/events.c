/* The calls of grmtrace.h that record an event. */
#include "grm/trace/recorder.h"

#include <grmtrace.h>
#include <string.h>
#include <sys/param.h>

_Atomic uint32_t grmtrace_private_paused;

void grmtrace_pause(void)
{
    grmtrace_private_paused = RECORD_HIDDEN;
}

void grmtrace_resume(void)
{
    grmtrace_private_paused = 0;
}

void grmtrace_begin(uint32_t point)
{
    recorder_begin(point);
}

void grmtrace_end(void)
{
    recorder_end();
}

void grmtrace_mark(uint32_t point)
{
    if (!recorder_paused())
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
    struct ring *ring = recorder_paused() ? NULL : recorder_enter(sizeof(struct value_record));

    if (ring) {
        *(struct value_record *)ring_head(ring) = (struct value_record){
            {recorder_ticks(), record_what(RECORD_COUNTER, point), 0}, .real = value};
        recorder_leave(ring, sizeof(struct value_record));
    }
}

static inline size_t text_size(struct grmtrace_value value)
{
    return value.as.text ? strnlen(value.as.text, ROW_MAX_TEXT) + 1 : 0;
}

void grmtrace_row(uint32_t point, int count, const struct grmtrace_value *values)
{
    size_t size = sizeof(struct row_record), sizes[ROW_MAX_VALUES];
    uint64_t types = 0;

    count = MIN(count, ROW_MAX_VALUES);
    for (int i = 0; i < count; i++) {
        sizes[i] = values[i].type == GRMTRACE_TEXT ? text_size(values[i]) : 0;
        size += sizeof(uint64_t) + roundup(sizes[i], sizeof(uint64_t));
        types |= (uint64_t)values[i].type << i * ROW_TYPE_BITS;
    }

    struct ring *ring = recorder_paused() ? NULL : recorder_enter(size);
    if (!ring)
        return;

    struct row_record *row = ring_head(ring);
    uint64_t *word = (uint64_t *)(row + 1);
    *row = (struct row_record){{recorder_ticks(), record_what(RECORD_ROW, point), (int32_t)size},
                               types};
    for (int i = 0; i < count; i++) {
        *word++ = values[i].type == GRMTRACE_TEXT ? sizes[i] : (uint64_t)values[i].as.integer;
        if (sizes[i])
            memcpy(word, values[i].as.text, sizes[i] - 1);
        word += howmany(sizes[i], sizeof *word);
    }
    recorder_leave(ring, size);
}
