#include "common/db/pass.h"

int pass_start(struct pass *pass, const struct plan *plan, struct catalog *catalog,
               struct source *source, struct condition *where, struct error *err)
{
    pass_free(pass);
    pass->plan = plan;
    pass->catalog = catalog;
    pass->scan.table = plan->table;
    pass->scan.where = where;
    pass->cursor = source->open(source, err);
    return pass->cursor ? 0 : -1;
}

/* Returns a verdict, or -1. */
static int choose_and_decode(struct pass *pass, struct frame *frame, struct error *err)
{
    int verdict = scan_choose(&pass->scan, frame, err);

    for (size_t i = 0; verdict > VERDICT_NO_ROW && i < pass->plan->table->columns.count; i++)
        if (plan_uses(pass->plan, i) && !batch_column(&pass->scan.batch, i, err))
            return -1;
    return verdict;
}

static int next_frame(struct pass *pass, struct error *err)
{
    for (;;) {
        struct frame *frame;
        int status = pass->cursor->next(pass->cursor, &frame, err);

        if (status <= 0)
            return status;
        pass->rows_before += (int64_t)pass->rows;
        pass->rows = frame->rows;

        int verdict = choose_and_decode(pass, frame, err);
        frame_release(frame);
        if (verdict < 0 && catalog_pass_over(pass->catalog, err) < 0)
            return -1;
        if (verdict > VERDICT_NO_ROW) {
            pass->all_chosen = verdict == VERDICT_ALL_ROWS;
            return 1;
        }
    }
}

static bool seek(struct pass *pass, size_t row)
{
    while (row < pass->rows && !pass->all_chosen && !pass->scan.chosen.items[row])
        row++;
    pass->row = row;
    return row < pass->rows;
}

int pass_advance(struct pass *pass, struct error *err)
{
    if (seek(pass, pass->row + 1))
        return 1;

    int status = next_frame(pass, err);
    return status > 0 ? seek(pass, 0) : status;
}

void pass_free(struct pass *pass)
{
    cursor_close(pass->cursor);
    scan_free(&pass->scan);
    *pass = (struct pass){0};
}
