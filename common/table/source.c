#include "common/table/source.h"

#include "common/base/tab.h"

void *cursor_create(size_t size, cursor_next *next, struct error *err)
{
    struct cursor *cursor = calloc(1, size);

    if (cursor)
        cursor->next = next;
    else
        error_no_memory(err);
    return cursor;
}

void cursor_close(struct cursor *cursor)
{
    if (cursor && cursor->clean_up)
        cursor->clean_up(cursor);
    free(cursor);
}

int catalog_pass_over(struct catalog *catalog, const struct error *failure)
{
    struct error warning = *failure;

    if (failure->kind != ERROR_PERMANENT)
        return -1;
    error_add_context(&warning, "some rows were left out");
    catalog->warn(catalog, warning.message);
    return 0;
}

struct list_cursor {
    struct cursor cursor;
    const frame_list *frames;
    size_t position;
};

static int next_frame(struct cursor *cursor, struct frame **frame, struct error *)
{
    struct list_cursor *self = (struct list_cursor *)cursor;

    if (self->position == self->frames->count)
        return 0;
    *frame = frame_share(self->frames->items[self->position++]);
    return 1;
}

static struct cursor *open_cursor(struct source *source, struct error *err)
{
    struct list_cursor *self = cursor_create(sizeof *self, next_frame, err);

    if (self)
        self->frames = &((struct frame_source *)source)->frames;
    return (struct cursor *)self;
}

void frame_source_init(struct frame_source *source, const struct table *table)
{
    *source = (struct frame_source){.source = {.table = table, .open = open_cursor}};
}

int frames_charge(const frame_list *frames, size_t first, struct error *err)
{
    size_t size = 0;

    for (size_t i = first; i < frames->count; i++)
        size += frame_memory(frames->items[i]);
    return tab_charge(tab_at_work, GOOD_QUERY_MEMORY, size, err);
}
