#include "grm/prove/sketch.h"

#include "grm/merge/event_reader.h"

enum { SAMPLED_FRAMES = 1200, STROKES_PER_THREAD = 400, SAMPLED_ROWS = 64 };

/* It is drawn up to the thread's next stroke. */
struct stroke {
    const struct trace_thread *thread; /* NULL before its first */
    int64_t start, end;
    const struct name *name, *site;
    double share, share_in_calls;
};

struct sketcher {
    struct index *index;
    int64_t cell;              /* the time that one stroke stands for, at most */
    ARRAY(struct stroke) last; /* by thread index; use its capacity */
};

/* The block that a thread is in after this row, where that shows without the rows before. */
static const struct event_shape *block_after(const struct event_row *row)
{
    if (row->shape->kind != EVENT_END && row->shape->kind <= EVENT_CANCEL)
        return row->shape;
    return row[1].shape->kind == EVENT_END ? row[1].shape : NULL;
}

static struct stroke stroke_of(const struct event_row *first, const struct event_row *last)
{
    struct stroke stroke = {.start = first->time, .end = last->time};
    int64_t lead = 0, time = 0, in_calls = 0;

    last = MIN(last, first + SAMPLED_ROWS);
    for (const struct event_row *row = first; row < last; row++) {
        const struct event_shape *block = block_after(row);
        int64_t length = row[1].time - row->time;

        if (block && (lead += block->name == stroke.name ? length : -length) < 0) {
            lead = -lead;
            stroke.name = block->name;
            stroke.site = block->site;
        }
        time += block ? length : 0;
        in_calls += block && name_is_call(block->name) ? length : 0;
    }
    stroke.share = (double)time / (double)MAX(last->time - first->time, 1);
    stroke.share_in_calls = (double)in_calls / (double)MAX(last->time - first->time, 1);
    return stroke;
}

static int draw(struct sketcher *self, const struct stroke *stroke, int64_t until,
                struct error *err)
{
    if (!stroke->thread || !stroke->name || until <= stroke->start)
        return 0;
    return index_add(
        self->index,
        (struct lane_key){(int32_t)stroke->thread->process->index, (int32_t)stroke->thread->number,
                          0},
        (struct item){.start = stroke->start,
                      .length = until - stroke->start,
                      .name = (int64_t)stroke->name->index,
                      .site = stroke->site ? (int64_t)stroke->site->index : -1,
                      .detail = -1,
                      .amount = (int64_t)(stroke->share * (double)(until - stroke->start)),
                      .in_calls =
                          (int64_t)(stroke->share_in_calls * (double)(until - stroke->start))},
        err);
}

static int add_run(struct sketcher *self, const struct event_run *run, struct error *err)
{
    if (!ARRAY_RESERVE(self->last, run->thread->index + 1) || !self->last.items)
        return error_no_memory(err);

    struct stroke *stroke = &self->last.items[run->thread->index];
    for (const struct event_row *first = run->row, *last; first + 1 < run->end; first = last) {
        if (run->end[-1].time - first->time < self->cell)
            last = run->end - 1;
        else
            for (last = first + 1; last->time - first->time < self->cell;)
                last++;
        if (draw(self, stroke, first->time, err) < 0)
            return -1;
        *stroke = stroke_of(first, last);
        stroke->thread = run->thread;
    }
    return 0;
}

/* Multiples of the golden ratio spread evenly, whatever period the frames have. */
static bool is_sampled(size_t number, size_t count)
{
    return (number * UINT64_C(0x9e3779b97f4a7c15) >> 32) * count < (uint64_t)SAMPLED_FRAMES << 32;
}

static int add_frames(struct sketcher *self, struct event_reader *reader, struct error *err)
{
    size_t count = reader->trace->places[TABLE_Event].count;

    for (size_t next = 0;;) {
        for (; next < count && event_reader_pending(reader) < READ_AHEAD; next++)
            if (is_sampled(next, count) && !event_reader_order(reader, next))
                return error_no_memory(err);
        if (!event_reader_pending(reader))
            return 0;

        struct event_frame *frame = event_reader_take(reader, &(size_t){0}, err);
        if (!frame && trace_pass_over(reader->trace, err) < 0)
            return -1;
        for (size_t i = 0; frame && frame->runs_left; frame->runs_left--)
            if (add_run(self, &frame->runs.items[i++], err) < 0)
                return -1;
    }
}

int sketch_make(struct index *sketch, struct trace *trace, int64_t origin, struct error *err)
{
    struct sketcher self = {sketch, .cell = (trace->last_event - origin) / STROKES_PER_THREAD + 1};
    struct event_reader reader = {.trace = trace};
    int status = add_frames(&self, &reader, err);

    for (size_t i = 0; status == 0 && i < self.last.capacity; i++)
        status = draw(&self, &self.last.items[i], self.last.items[i].end, err);
    event_reader_free(&reader);
    free(self.last.items);
    return status;
}
