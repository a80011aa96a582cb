#include "common/table/zone.h"

#include "common/base/number.h"

/* Of a column's two entries, one stands for any value and one for any NULL. */
enum { NO_VALUES, SOME_NULLS, NO_NULLS };

static size_t presence_of(const struct frame_column *column)
{
    return !frame_column_has_values(column) ? NO_VALUES
           : frame_column_has_nulls(column) ? SOME_NULLS
                                            : NO_NULLS;
}

struct frame *zone_create(const struct frame *first)
{
    size_t size = sizeof *first + first->column_count * sizeof *first->columns;

    for (size_t i = 0; i < first->column_count; i++)
        size += strlen(first->columns[i].name) + 1;

    struct frame *zone = malloc(size);
    if (!zone)
        return NULL;
    *zone = (struct frame){.references = 1, .rows = NO_NULLS, .column_count = first->column_count};

    char *name = (char *)(zone->columns + zone->column_count);
    for (size_t i = 0; i < first->column_count; i++) {
        const struct frame_column *column = &first->columns[i];

        zone->columns[i] = (struct frame_column){
            name, column->type, .length = NO_NULLS, presence_of(column), column->min, column->max};
        name = stpcpy(name, column->name) + 1;
    }
    return zone;
}

bool zone_widen(struct frame *zone, const struct frame *frame)
{
    for (size_t i = 0; frame->column_count == zone->column_count && i < zone->column_count; i++) {
        const struct frame_column *column = &frame->columns[i];
        struct frame_column *own = &zone->columns[i];

        if (strcmp(own->name, column->name) != 0 ||
            (own->type && column->type && own->type != column->type))
            return false;
        if (column->type) {
            own->min = own->type ? MIN(own->min, column->min) : column->min;
            own->max = own->type ? MAX(own->max, column->max) : column->max;
            own->type = column->type;
        }
        own->present = own->present == presence_of(column) ? own->present : SOME_NULLS;
    }
    return frame->column_count == zone->column_count;
}

bool zone_rules_out(struct frame *zone, const struct table *table, const struct condition *where,
                    struct batch *batch)
{
    struct error ignored;

    return batch_load(batch, zone, table, &ignored) == 0 &&
           condition_apply(where, batch, NULL, &ignored) == VERDICT_NO_ROW;
}
