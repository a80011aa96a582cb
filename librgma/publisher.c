#include "librgma/publisher.h"

#include "common/base/number.h"
#include "common/base/random.h"

/* A request takes no more frames once it is this large. */
#define REQUEST_SIZE MIB

struct request producer_creation(struct producer_terms terms)
{
    struct request request = {terms.secondary ? "SecondaryProducerServlet"
                                              : "PrimaryProducerServlet",
                              terms.secondary ? "createSecondaryProducer" : "createPrimaryProducer",
                              .patience = terms.patience};

    request_add_text(&request, "type", terms.on_disk ? "database" : "memory");
    request_add_text(&request, "logicalName", terms.store_name ? terms.store_name : "");
    request_add_text(&request, "isHistory", terms.history ? "true" : "false");
    request_add_text(&request, "isLatest", terms.latest ? "true" : "false");
    return request;
}

struct request producer_declaration(const char *table, const char *predicate)
{
    struct request request = {.operation = "declareTable"};

    request_add_text(&request, "tableName", table);
    request_add_text(&request, "predicate", predicate);
    return request;
}

int publisher_open(struct publisher *publisher, const struct site *site,
                   struct producer_terms terms, struct error *err)
{
    publisher->origin = random_number() | 1;
    return remote_create(&publisher->remote, site, producer_creation(terms), err);
}

void publisher_free(struct publisher *publisher)
{
    remote_free(&publisher->remote);
    for (size_t i = 0; i < publisher->outlets.count; i++) {
        builder_free(&publisher->outlets.items[i]->builder);
        table_free(&publisher->outlets.items[i]->definition);
        free(publisher->outlets.items[i]);
    }
    free(publisher->outlets.items);
    frame_list_free(&publisher->queue);
}

struct outlet *publisher_outlet(struct publisher *publisher, const char *table)
{
    for (size_t i = 0; i < publisher->outlets.count; i++)
        if (table_names_equal(publisher->outlets.items[i]->table, table))
            return publisher->outlets.items[i];
    return NULL;
}

struct outlet *publisher_declare(struct publisher *publisher, const char *table,
                                 const char *predicate, int history_seconds, int latest_seconds,
                                 struct error *err)
{
    struct request declaration = producer_declaration(table, predicate);

    request_add_number(&declaration, "hrpSec", history_seconds);
    request_add_number(&declaration, "lrpSec", latest_seconds);
    if (remote_declare(&publisher->remote, declaration, err) < 0)
        return NULL;

    struct outlet *outlet = publisher_outlet(publisher, table);
    if (outlet)
        return outlet;
    if ((outlet = calloc(1, sizeof *outlet + strlen(table) + 1)) &&
        ARRAY_PUSH(publisher->outlets, outlet)) {
        memcpy(outlet->table, table, strlen(table) + 1);
        return outlet;
    }
    free(outlet);
    error_no_memory(err);
    return NULL;
}

int publisher_seal(struct publisher *publisher, struct outlet *outlet, enum compression compression,
                   struct error *err)
{
    struct frame_label label = {outlet->table, publisher->origin, outlet->sequence};

    if (!outlet->builder.rows)
        return 0;
    outlet->sequence += outlet->builder.rows;

    struct frame *frame = builder_finish(&outlet->builder, label, compression, err);
    if (frame_list_add(&publisher->queue, frame, err) < 0)
        return -1;
    publisher->queued_bytes += frame->size;
    return 0;
}

static void dequeue(struct publisher *publisher, size_t count, bool stored)
{
    frame_list *queue = &publisher->queue;

    for (size_t i = 0; i < count; i++) {
        publisher->queued_bytes -= queue->items[i]->size;
        publisher->stored_rows += stored ? queue->items[i]->rows : 0;
        frame_release(queue->items[i]);
    }
    queue->count -= count;
    memmove(queue->items, queue->items + count, queue->count * sizeof(struct frame *));
}

static int send_some(struct publisher *publisher, struct buffer *body, struct error *err)
{
    const frame_list *queue = &publisher->queue;
    struct reply reply = {0};
    size_t count = 0;

    buffer_clear(body);
    for (; count < queue->count && body->size < REQUEST_SIZE; count++)
        buffer_append(body, queue->items[count]->bytes, queue->items[count]->size);

    int status =
        remote_call(&publisher->remote,
                    (struct request){.operation = "insertFrames", .frames = body}, &reply, err);
    dequeue(publisher, status == 0 ? count : MIN(reply.completed, count - 1), true);
    if (status < 0 && err->kind == ERROR_PERMANENT)
        dequeue(publisher, 1, false);
    reply_free(&reply);
    return status;
}

int publisher_send(struct publisher *publisher, struct error *err)
{
    struct buffer body = {0};
    int status = 0;

    while (status == 0 && publisher->queue.count)
        status = send_some(publisher, &body, err);
    buffer_free(&body);
    return status;
}

void publisher_discard(struct publisher *publisher)
{
    if (publisher->queue.count)
        dequeue(publisher, publisher->queue.count, false);
}
