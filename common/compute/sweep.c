#include "common/compute/sweep.h"

#include "common/base/number.h"
#include "common/base/pool.h"
#include "common/base/prefetch.h"

/* Frames that were read for this pass should still be in the cache when their turn comes. */
#define WINDOW_MEMORY (2 * MIB)
/* Fewer rows than this are done sooner than another core wakes. */
enum { WINDOW_FRAMES = 4096, ROWS_FOR_HELP = 30000 };

struct window {
    ARRAY(struct swept_frame) frames;
    size_t rows;
    atomic_size_t next;
};

struct sweeper {
    struct task task;
    struct crew *crew;
    struct selection selection;
    struct error damage; /* of a frame that it passed over */
    bool has_failed;
} __attribute__((aligned(64)));

struct crew {
    struct sweep *sweep;
    const struct input *input;
    struct cursor *cursor;
    size_t frames_read;
    struct window *window; /* the one that is being worked on */
    atomic_bool stops;
    struct sweeper sweepers[MAX_SWEEPERS];
};

static bool is_cancelled(const struct catalog *catalog)
{
    return catalog->cancelled && *catalog->cancelled;
}

static bool sweep_frame(struct sweeper *self, const struct swept_frame *swept)
{
    const struct input *input = self->crew->input;
    struct sweep *sweep = self->crew->sweep;
    struct selection *selection = &self->selection;
    size_t number = (size_t)(self - self->crew->sweepers);

    if ((sweep->wants && !sweep->wants(sweep, number, swept->promise)) ||
        (criteria_apply(input->where, selection, swept->frame, input->source->table) &&
         (!selection->count || sweep->take(sweep, number, selection, swept->number))))
        return true;
    if (selection->gave_up || selection->failure.kind != ERROR_PERMANENT)
        return false;
    self->damage = selection->failure;
    return true;
}

static void work(struct task *task)
{
    struct sweeper *self = (struct sweeper *)task;
    struct crew *crew = self->crew;
    struct window *window = crew->window;

    for (size_t next; !crew->stops && (next = window->next++) < window->frames.count;)
        if ((self->has_failed = !sweep_frame(self, &window->frames.items[next])) ||
            is_cancelled(crew->input->catalog))
            crew->stops = true;
}

static int by_promise(const void *a, const void *b)
{
    const struct swept_frame *first = a, *second = b;

    return (first->promise < second->promise) - (first->promise > second->promise);
}

static void empty(struct window *window)
{
    while (window->frames.count)
        frame_release(window->frames.items[--window->frames.count].frame);
    window->rows = 0;
    window->next = 0;
}

/* Returns 1, 0 if the source has ended, or -1. */
static int fill(struct crew *crew, struct window *window, struct error *err)
{
    struct sweep *sweep = crew->sweep;
    size_t memory = 0;
    int status = 1;

    for (struct frame *frame; memory < WINDOW_MEMORY && window->frames.count < WINDOW_FRAMES &&
                              (status = crew->cursor->next(crew->cursor, &frame, err)) > 0;) {
        struct swept_frame swept = {frame, crew->frames_read++,
                                    sweep->promise ? sweep->promise(sweep, frame) : 0};

        if (!ARRAY_PUSH(window->frames, swept)) {
            frame_release(frame);
            return error_no_memory(err);
        }
        prefetch(frame->columns, MIN(frame->column_count, 16) * (sizeof *frame->columns + 16));
        window->rows += frame->rows;
        memory += frame->references == 1 ? frame_memory(frame) : 0;
    }
    if (sweep->promise && window->frames.count)
        qsort(window->frames.items, window->frames.count, sizeof *window->frames.items, by_promise);
    return status;
}

/* The next window is read while the others start on this one. */
static int work_through(struct crew *crew, struct error *err)
{
    struct window windows[2] = {0};
    int status = fill(crew, &windows[0], err);

    for (size_t turn = 0; status >= 0 && !crew->stops && windows[turn].frames.count; turn ^= 1) {
        size_t width = windows[turn].rows < ROWS_FOR_HELP ? 1 : MIN(pool_width(), MAX_SWEEPERS);

        crew->window = &windows[turn];
        for (size_t i = 1; i < width; i++)
            pool_offer(&crew->sweepers[i].task);
        if (status > 0)
            status = fill(crew, &windows[!turn], err);
        work(&crew->sweepers[0].task);
        for (size_t i = 1; i < width; i++)
            pool_withdraw(&crew->sweepers[i].task);
        empty(&windows[turn]);
    }
    for (size_t i = 0; i < COUNT_OF(windows); i++) {
        empty(&windows[i]);
        free(windows[i].frames.items);
    }
    return status < 0 ? -1 : 1;
}

int sweep_outcome(const struct selection *failed, struct error *err)
{
    *err = failed->failure;
    return failed->gave_up ? 0 : -1;
}

int sweep_run(struct sweep *sweep, const struct input *input, struct error *err)
{
    struct crew crew = {sweep, input, .cursor = input->source->open(input->source, err)};

    for (size_t i = 0; i < MAX_SWEEPERS; i++)
        crew.sweepers[i] = (struct sweeper){{.run = work}, .crew = &crew};

    int status = crew.cursor ? work_through(&crew, err) : -1;
    for (struct sweeper *each = crew.sweepers; each < crew.sweepers + MAX_SWEEPERS; each++) {
        if (*each->damage.message)
            catalog_pass_over(input->catalog, &each->damage);
        if (each->has_failed && status > 0)
            status = sweep_outcome(&each->selection, err);
        selection_free(&each->selection);
    }
    cursor_close(crew.cursor);
    return status > 0 && crew.stops ? error_set(err, "interrupted") : status;
}
