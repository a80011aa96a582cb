#include "librgma/publisher.h"

#include "common/base/number.h"
#include "common/base/random.h"

#include <strings.h>

#define SERVLET "PrimaryProducerServlet"
/* A request takes no more frames once it is this large. */
#define REQUEST_SIZE MIB

struct publisher {
    struct connection *connection;
    int id; /* negative while the server has no complete producer for us */
    bool history, latest;
    uint64_t origin;
    ARRAY(struct outlet *) outlets;
    frame_list queue;
    struct buffer body;
    struct publisher_totals totals;
};

static int send_declaration(struct publisher *publisher, int id, const struct outlet *outlet,
                            struct error *err)
{
    struct connection *connection = publisher->connection;

    connection_begin_on(connection, SERVLET, "declareTable", id);
    connection_add_text(connection, "tableName", outlet->table);
    connection_add_text(connection, "predicate", outlet->predicate);
    connection_add_number(connection, "hrpSec", outlet->history_seconds);
    connection_add_number(connection, "lrpSec", outlet->latest_seconds);
    return connection_send(connection, NULL, err);
}

static int establish(struct publisher *publisher, struct error *err)
{
    struct connection *connection = publisher->connection;

    connection_begin(connection, SERVLET, "createPrimaryProducer");
    connection_add_text(connection, "type", "memory");
    connection_add_text(connection, "isHistory", publisher->history ? "true" : "false");
    connection_add_text(connection, "isLatest", publisher->latest ? "true" : "false");

    int id = connection_send_for_id(connection, err);
    for (size_t i = 0; id >= 0 && i < publisher->outlets.count; i++)
        if (send_declaration(publisher, id, publisher->outlets.items[i], err) < 0)
            id = -1;
    publisher->id = id;
    return id < 0 ? -1 : 0;
}

struct publisher *publisher_create(const char *url, bool history, bool latest, struct error *err)
{
    struct publisher *publisher = malloc(sizeof *publisher);

    if (!publisher) {
        error_no_memory(err);
        return NULL;
    }
    *publisher =
        (struct publisher){.history = history, .latest = latest, .origin = random_number() | 1};
    if ((publisher->connection = connection_open(url, err)) && establish(publisher, err) == 0)
        return publisher;
    publisher_free(publisher);
    return NULL;
}

int publisher_end(struct publisher *publisher, const char *operation, struct error *err)
{
    if (publisher->id < 0)
        return 0;
    connection_begin_on(publisher->connection, SERVLET, operation, publisher->id);
    return connection_send(publisher->connection, NULL, err);
}

static void free_outlet(struct outlet *outlet)
{
    free(outlet->table);
    free(outlet->predicate);
    builder_free(&outlet->builder);
    free(outlet);
}

void publisher_free(struct publisher *publisher)
{
    if (!publisher)
        return;
    for (size_t i = 0; i < publisher->outlets.count; i++)
        free_outlet(publisher->outlets.items[i]);
    free(publisher->outlets.items);
    frame_list_free(&publisher->queue);
    buffer_free(&publisher->body);
    connection_close(publisher->connection);
    free(publisher);
}

struct connection *publisher_connection(struct publisher *publisher)
{
    return publisher->connection;
}

typedef int producer_call(struct publisher *publisher, const struct outlet *outlet,
                          struct error *err);

/* Makes the call, and once more on a new producer if the server does not know ours. */
static int call_with_recovery(struct publisher *publisher, producer_call *call,
                              const struct outlet *outlet, struct error *err)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        if (publisher->id < 0 && establish(publisher, err) < 0)
            break;
        if (call(publisher, outlet, err) == 0)
            return 0;
        if (err->kind != ERROR_UNKNOWN_RESOURCE)
            return -1;
        publisher->id = -1;
    }
    if (err->kind == ERROR_UNKNOWN_RESOURCE)
        err->kind = ERROR_TEMPORARY;
    return -1;
}

static int declare(struct publisher *publisher, const struct outlet *outlet, struct error *err)
{
    return send_declaration(publisher, publisher->id, outlet, err);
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
    struct outlet *outlet = malloc(sizeof *outlet), *known = NULL;

    if (!outlet) {
        error_no_memory(err);
        return NULL;
    }
    *outlet = (struct outlet){.table = strdup(table),
                              .predicate = strdup(predicate),
                              .history_seconds = history_seconds,
                              .latest_seconds = latest_seconds};
    if (!outlet->table || !outlet->predicate ||
        !ARRAY_RESERVE(publisher->outlets, publisher->outlets.count + 1))
        error_no_memory(err);
    else if (call_with_recovery(publisher, declare, outlet, err) == 0 &&
             !(known = publisher_outlet(publisher, table)))
        return publisher->outlets.items[publisher->outlets.count++] = outlet;
    free_outlet(outlet);
    return known;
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
    publisher->totals.queued_bytes += frame->size;
    publisher->totals.queued_rows += frame->rows;
    return 0;
}

static void dequeue(struct publisher *publisher, size_t count, bool stored)
{
    frame_list *queue = &publisher->queue;

    for (size_t i = 0; i < count; i++) {
        publisher->totals.queued_bytes -= queue->items[i]->size;
        publisher->totals.queued_rows -= queue->items[i]->rows;
        publisher->totals.stored_rows += stored ? queue->items[i]->rows : 0;
        frame_release(queue->items[i]);
    }
    queue->count -= count;
    memmove(queue->items, queue->items + count, queue->count * sizeof(struct frame *));
}

static int send_some(struct publisher *publisher, const struct outlet *unused, struct error *err)
{
    const frame_list *queue = &publisher->queue;
    size_t count = 0;

    (void)unused;
    buffer_clear(&publisher->body);
    for (; count < queue->count && publisher->body.size < REQUEST_SIZE; count++)
        buffer_append(&publisher->body, queue->items[count]->bytes, queue->items[count]->size);
    connection_begin_on(publisher->connection, SERVLET, "insertFrames", publisher->id);

    int status = connection_send(publisher->connection, &publisher->body, err);
    size_t completed = connection_reply(publisher->connection)->completed;
    dequeue(publisher, status == 0 ? count : MIN(completed, count - 1), true);
    if (status < 0 && err->kind == ERROR_PERMANENT)
        dequeue(publisher, 1, false);
    return status;
}

int publisher_send(struct publisher *publisher, struct error *err)
{
    while (publisher->queue.count)
        if (call_with_recovery(publisher, send_some, NULL, err) < 0)
            return -1;
    return 0;
}

void publisher_discard(struct publisher *publisher)
{
    if (publisher->queue.count)
        dequeue(publisher, publisher->queue.count, false);
}

struct publisher_totals publisher_totals(const struct publisher *publisher)
{
    return publisher->totals;
}
