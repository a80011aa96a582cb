#include "librgma/subscriber.h"

#include "common/base/number.h"

#define SERVLET "ConsumerServlet"

int subscriber_open(struct subscriber *subscriber, const char *url, struct subscriber_query query,
                    struct error *err)
{
    struct connection *connection = connection_open(url, err);

    *subscriber = (struct subscriber){.connection = connection};
    if (!connection)
        return -1;
    connection_begin(connection, SERVLET, "createConsumer");
    connection_add_text(connection, "queryType", query_type_name(query.type));
    for (size_t i = 0; i < query.select_count; i++)
        connection_add_text(connection, "select", query.selects[i]);
    if (query.interval_seconds)
        connection_add_number(connection, "timeIntervalSec", query.interval_seconds);
    if (query.timeout_seconds)
        connection_add_number(connection, "timeoutSec", query.timeout_seconds);
    subscriber->id = connection_send_for_id(connection, err);
    return subscriber->id < 0 ? -1 : 0;
}

void subscriber_free(struct subscriber *subscriber)
{
    connection_close(subscriber->connection);
    *subscriber = (struct subscriber){0};
}

int subscriber_pop(struct subscriber *subscriber, int wait_ms, frame_list *frames,
                   const char **warning, struct error *err)
{
    struct connection *connection = subscriber->connection;
    const struct reply *reply = connection_reply(connection);

    connection_begin_on(connection, SERVLET, "popFrames", subscriber->id);
    connection_add_number(connection, "cursor", subscriber->cursor);
    connection_add_number(connection, "waitMs", MIN(wait_ms, MAX_WAIT_MS));
    if (connection_send(connection, NULL, err) < 0 ||
        frame_parse_all(reply->body.data, reply->body.size, frames, err) < 0) {
        frame_list_clear(frames);
        return -1;
    }
    subscriber->cursor++;
    subscriber->ended = reply->ended;
    *warning = reply->warning;
    return 0;
}

int subscriber_end(struct subscriber *subscriber, const char *operation, struct error *err)
{
    connection_begin_on(subscriber->connection, SERVLET, operation, subscriber->id);
    return connection_send(subscriber->connection, NULL, err);
}
