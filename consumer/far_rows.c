#include "consumer/far_rows.h"

#include "common/base/file.h"
#include "common/base/tab.h"

#include <unistd.h>

static int64_t start_of(const struct far_rows *self, size_t number)
{
    return number ? self->ends.items[number - 1] : 0;
}

static int keep(struct far_rows *self, const struct frame *frame, struct error *err)
{
    int64_t start = start_of(self, self->ends.count);

    if (!self->has_file &&
        !(self->has_file = (self->fd = file_open_scratch(file_temporary_folder(), err)) >= 0))
        return -1;
    if (tab_charge(tab_at_work, GOOD_QUERY_FILES, frame->size, err) < 0 ||
        file_write_at(self->fd, frame->bytes, frame->size, start, err) < 0)
        return -1;
    return ARRAY_PUSH(self->ends, start + (int64_t)frame->size) ? 1 : error_no_memory(err);
}

int far_rows_get(struct far_rows *rows, size_t number, struct frame **frame,
                 struct mediator *mediator, struct error *err)
{
    frame_list fresh = {0};
    int status = 1;

    for (; status > 0 && number >= rows->ends.count; frame_list_clear(&fresh)) {
        status = fetches_take(&rows->fetches, &fresh, mediator, err);
        for (size_t i = 0; status > 0 && i < fresh.count; i++)
            status = keep(rows, fresh.items[i], err);
    }
    frame_list_free(&fresh);
    if (status <= 0)
        return status;
    *frame = frame_read(rows->fd, start_of(rows, number),
                        (size_t)(rows->ends.items[number] - start_of(rows, number)), err);
    return *frame ? 1 : -1;
}

void far_rows_free(struct far_rows *rows)
{
    fetches_free(&rows->fetches);
    if (rows->has_file)
        close(rows->fd);
    free(rows->ends.items);
}
