#include "grm/prove/inquiry.h"

#include "common/db/query.h"
#include "common/format/json.h"

#define MAX_REPLY (32 * MIB)

/* The scene has said it. */
static void ignore_warning(const char *)
{
}

/* Takes the lock, even if it fails. */
static int begin(struct inquiry *self, struct error *err)
{
    self->cancelled = true;
    pthread_mutex_lock(&self->lock);
    self->cancelled = false;
    if (!self->catalog.trace)
        trace_catalog_init(&self->catalog, trace_open(self->path, ignore_warning, err));
    self->catalog.catalog.cancelled = &self->cancelled;
    if (!self->catalog.trace || self->catalog.trace->finished)
        return self->catalog.trace ? 0 : -1;
    trace_catalog_renew(&self->catalog);
    return trace_refresh(self->catalog.trace, err);
}

static int write_heading(struct query *query, struct buffer *out, struct error *err)
{
    struct frame *heading = query_heading(query, err);

    if (!heading)
        return -1;
    for (size_t i = 0; i < heading->column_count; i++) {
        buffer_append_byte(out, i ? ',' : '[');
        json_append(out, json_from_text(heading->columns[i].name), 0);
    }
    buffer_append_byte(out, ']');
    frame_release(heading);
    return 0;
}

static void write_page(struct json_page *page, bool ended, struct buffer *out)
{
    json_page_end(page, ended, "");
    buffer_append_byte(out, '\f');
    buffer_append(out, page->out->data, page->out->size);
    out->failed |= page->out->failed;
    page->out->size = page->rows = 0;
}

static int write_rows(struct query *query, struct buffer *out, struct error *err)
{
    struct buffer text = {0};
    struct json_page page = {&text, 0};
    struct batch batch = {0};
    int status = 1;

    for (struct frame *frame;
         status > 0 && out->size < MAX_REPLY && (status = query_next(query, &frame, err)) > 0;) {
        if (batch_load(&batch, frame, NULL, err) < 0 || batch_decode_all(&batch, err) < 0)
            status = -1;
        for (size_t row = 0; status > 0 && row < batch.rows && !out->failed;)
            if (json_page_add(&page, &batch, row))
                row++;
            else
                write_page(&page, false, out);
        frame_release(frame);
    }
    write_page(&page, status == 0, out);
    batch_free(&batch);
    buffer_free(&text);
    return MIN(status, 0);
}

int inquiry_query(struct inquiry *inquiry, const char *sql, struct buffer *out, struct error *err)
{
    struct query *query =
        begin(inquiry, err) < 0 ? NULL : query_open(sql, &inquiry->catalog.catalog, err);
    int status = query && write_heading(query, out, err) == 0 ? write_rows(query, out, err) : -1;

    query_close(query);
    pthread_mutex_unlock(&inquiry->lock);
    return status;
}

int inquiry_statistics(struct inquiry *inquiry, struct stretch_of_time stretch, struct buffer *out,
                       struct error *err)
{
    int status = begin(inquiry, err) < 0 ? -1
                                         : statistics_write(inquiry->catalog.trace, stretch,
                                                            &inquiry->cancelled, out, err);

    pthread_mutex_unlock(&inquiry->lock);
    return status;
}

void inquiry_free(struct inquiry *inquiry)
{
    trace_catalog_free(&inquiry->catalog);
    trace_close(inquiry->catalog.trace);
}
