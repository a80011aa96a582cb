#include "librgma/subscriber.h"

#include "common/base/number.h"

struct request subscriber_creation(struct subscriber_query query)
{
    struct request request = {"ConsumerServlet", "createConsumer", .patience = query.patience};

    request_add_text(&request, "queryType", query_type_name(query.type));
    for (size_t i = 0; i < query.select_count; i++)
        request_add_text(&request, "select", query.selects[i]);
    if (query.interval_seconds)
        request_add_number(&request, "timeIntervalSec", query.interval_seconds);
    if (query.timeout_seconds)
        request_add_number(&request, "timeoutSec", query.timeout_seconds);
    return request;
}

int subscriber_open(struct subscriber *subscriber, const struct site *site, struct request creation,
                    struct error *err)
{
    return remote_create(&subscriber->remote, site, creation, err);
}

int subscriber_query(struct subscriber *subscriber, struct request creation, struct error *err)
{
    int status = remote_query(&subscriber->remote, creation, &subscriber->reply, err);

    subscriber->has_reply = subscriber->reply.has_frames;
    return status;
}

void subscriber_free(struct subscriber *subscriber)
{
    remote_free(&subscriber->remote);
    reply_free(&subscriber->reply);
}

/* The news that the query was restarted does not wait for a row. */
static int ask(struct subscriber *subscriber, int wait_ms, struct error *err)
{
    struct remote *remote = &subscriber->remote;
    bool restarted = subscriber->restorations_told != remote->restorations;
    struct request request = {.operation = "popFrames"};

    request_add_number(&request, "cursor", subscriber->cursor);
    request_add_number(&request, "waitMs", restarted ? 0 : MIN(wait_ms, MAX_WAIT_MS));

    int status =
        (restarted ? remote_call : remote_attempt)(remote, request, &subscriber->reply, err);
    request_free(&request);
    return status;
}

int subscriber_pop(struct subscriber *subscriber, int wait_ms, frame_list *frames,
                   const char **warning, struct error *err)
{
    struct reply *reply = &subscriber->reply;
    int status = subscriber->has_reply ? 0 : ask(subscriber, wait_ms, err);

    subscriber->has_reply = false;
    if (status < 0 && err->kind == ERROR_UNKNOWN_RESOURCE)
        status = ask(subscriber, wait_ms, err);
    if (status < 0)
        return -1;
    if (subscriber->restorations_told != subscriber->remote.restorations)
        buffer_printf(&reply->warning,
                      "%sThe query was restarted - many duplicates may be returned.",
                      reply->warning.size ? "; " : "");
    *warning = reply->warning.size ? buffer_text(&reply->warning) : NULL;
    if (buffer_check(&reply->warning, err) < 0 ||
        frame_parse_all(reply->body.data, reply->body.size, frames, err) < 0) {
        frame_list_clear(frames);
        *warning = NULL;
        return -1;
    }
    subscriber->restorations_told = subscriber->remote.restorations;
    subscriber->cursor++;
    subscriber->ended = reply->ended;
    return 0;
}
