#include "common/compute/picking.h"

#include "common/base/pool.h"

/* A smaller frame is done sooner than another core wakes. */
enum { LARGE_FRAME = 4096, PICKERS_PER_CORE = 3 };

struct picker {
    struct task task;
    struct scan scan; /* with the model's condition, which it borrows */
    struct frame *frame;
    frame_list found;
    int status;
    struct error failure;
};

static void pick(struct task *task)
{
    struct picker *self = (struct picker *)task;

    self->status = scan_frame(&self->scan, self->frame, &self->found, &self->failure);
}

static int hire(struct picking *self, struct error *err)
{
    const struct scan *model = self->scan;

    if (!(self->pickers = calloc(PICKERS_PER_CORE * pool_width(), sizeof *self->pickers)))
        return error_no_memory(err);
    while (self->size < PICKERS_PER_CORE * pool_width()) {
        struct picker *picker = &self->pickers[self->size++];

        *picker = (struct picker){{.run = pick}, .scan = {model->table, .where = model->where}};
        for (size_t i = 0; i < model->outputs.count; i++)
            if (scan_add_output(&picker->scan, model->outputs.items[i],
                                model->builder.columns.items[i].name, err) < 0)
                return -1;
    }
    return 0;
}

/* Takes over `frame`. Where the bounds settle it, there is no work to share. */
static int start(struct picking *self, struct frame *frame, struct error *err)
{
    struct scan *scan = self->scan;
    bool is_work = scan->where && frame->rows >= LARGE_FRAME &&
                   batch_load(&scan->batch, frame, scan->table, err) == 0 &&
                   condition_apply(scan->where, &scan->batch, NULL, err) == VERDICT_SOME_ROWS;
    int status = is_work && !self->pickers ? hire(self, err) : 0;

    if (status < 0 || (!is_work && self->started == self->finished)) {
        status = status < 0 ? -1 : scan_frame(scan, frame, &self->found, err);
        frame_release(frame);
        return status;
    }

    struct picker *picker = &self->pickers[self->started++ % self->size];
    picker->frame = frame;
    if (is_work)
        pool_offer(&picker->task);
    return 0;
}

static int finish_oldest(struct picking *self, struct error *err)
{
    struct picker *picker = &self->pickers[self->finished++ % self->size];
    frame_list empty = self->found;

    pool_await(&picker->task);
    frame_release(picker->frame);
    self->found = picker->found;
    picker->found = empty;
    if (picker->status < 0)
        *err = picker->failure;
    return picker->status;
}

int picking_next(struct picking *self, struct frame **frame, struct error *err)
{
    if (!self->cursor && !(self->cursor = self->source->open(self->source, err)))
        return -1;
    while (!self->found.count) {
        size_t busy = self->started - self->finished;
        struct frame *input;
        int status;

        if (busy && (self->has_ended || busy == self->size))
            status = finish_oldest(self, err);
        else if (self->has_ended)
            return 0;
        else if ((status = self->cursor->next(self->cursor, &input, err)) < 0)
            return -1;
        else if (!(self->has_ended = !status))
            status = start(self, input, err);
        if (status < 0 && catalog_pass_over(self->catalog, err) < 0)
            return -1;
    }
    *frame = self->found.items[--self->found.count];
    return 1;
}

void picking_stop(struct picking *self)
{
    for (; self->finished < self->started; self->finished++) {
        pool_withdraw(&self->pickers[self->finished % self->size].task);
        frame_release(self->pickers[self->finished % self->size].frame);
    }
    for (size_t i = 0; i < self->size; i++) {
        self->pickers[i].scan.where = NULL;
        scan_free(&self->pickers[i].scan);
        frame_list_free(&self->pickers[i].found);
    }
    free(self->pickers);
    cursor_close(self->cursor);
    frame_list_free(&self->found);
    *self = (struct picking){self->scan, self->source, .catalog = self->catalog};
}
