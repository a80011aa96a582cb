#include "common/table/sieve.h"

static void add_identities(struct builder *builder, const struct frame *frame,
                           const uint8_t *chosen)
{
    struct builder_column *columns = builder->columns.items + frame->column_count;

    for (size_t row = 0, kept = 0; row < frame->rows; kept += chosen[row++]) {
        if (chosen[row]) {
            builder_put(&columns[0], kept, (int64_t)frame->label.origin);
            builder_put(&columns[1], kept, (int64_t)(frame->label.sequence + row));
        }
    }
}

static int gather(struct builder *builder, struct batch *batch, const uint8_t *chosen,
                  struct error *err)
{
    const struct frame *frame = batch->frame;

    for (size_t i = 0; i < frame->column_count; i++)
        if (builder_add_column(builder, frame->columns[i].name, frame->columns[i].type, err) < 0)
            return -1;
    if (frame->label.origin &&
        (builder_add_column(builder, ORIGIN_COLUMN, VALUE_INTEGER, err) < 0 ||
         builder_add_column(builder, SEQUENCE_COLUMN, VALUE_INTEGER, err) < 0))
        return -1;
    for (size_t i = 0; i < frame->column_count; i++)
        if (scan_gather(builder, i, batch, i, chosen, err) < 0)
            return -1;
    if (frame->label.origin)
        add_identities(builder, frame, chosen);
    return 0;
}

struct frame *frame_select(struct frame *frame, const uint8_t *chosen, struct error *err)
{
    struct builder builder = {0};
    struct batch batch = {0};
    struct frame *selected = NULL;

    if (batch_load(&batch, frame, NULL, err) == 0 && gather(&builder, &batch, chosen, err) == 0)
        selected = builder_finish(&builder, (struct frame_label){.table = frame->label.table},
                                  COMPRESSION_FAST, err);
    builder_free(&builder);
    batch_free(&batch);
    return selected;
}

static int choose(struct sieve *sieve, struct frame *frame, struct error *err)
{
    if (!ARRAY_RESERVE(sieve->chosen, frame->rows))
        return error_no_memory(err);
    if (batch_load(&sieve->batch, frame, sieve->table, err) < 0)
        return -1;

    int verdict = condition_apply(sieve->where, &sieve->batch, sieve->chosen.items, err);
    if (verdict <= VERDICT_NO_ROW || !sieve->seen)
        return verdict;
    if (verdict == VERDICT_ALL_ROWS)
        memset(sieve->chosen.items, 1, frame->rows);
    return seen_choose_new(sieve->seen, frame, sieve->chosen.items, err) < 0
               ? -1
               : (int)verdict_of(sieve->chosen.items, frame->rows);
}

int sieve_frame(struct sieve *sieve, struct frame *frame, struct frame **passed, struct error *err)
{
    int verdict = sieve->where || sieve->seen ? choose(sieve, frame, err) : VERDICT_ALL_ROWS;

    if (verdict <= VERDICT_NO_ROW)
        return verdict;
    *passed = verdict == VERDICT_ALL_ROWS ? frame_share(frame)
                                          : frame_select(frame, sieve->chosen.items, err);
    return *passed ? 1 : -1;
}

void sieve_free(struct sieve *sieve)
{
    batch_free(&sieve->batch);
    free(sieve->chosen.items);
}
