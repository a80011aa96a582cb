#include "librgma/remote.h"

#include "common/base/clock.h"
#include "librgma/keep_alive.h"

#include <string.h>

static int send_to(struct remote *remote, int id, struct request request, struct reply *reply,
                   struct error *err)
{
    struct reply unwanted = {0};

    request.servlet = remote->creation.servlet;
    request.patience = request.patience ? request.patience : remote->creation.patience;
    remote->last_call = clock_monotonic();

    int status = request_send(&request, remote->site, id, reply ? reply : &unwanted, err);
    reply_free(&unwanted);
    return status;
}

static int read_id(struct remote *remote, const struct reply *reply, struct error *err)
{
    if (reply->interval)
        remote->interval = reply->interval;
    return reply_as_number(reply, err);
}

/* One that is left half made would keep its named store from the next attempt. */
static void abandon(struct remote *remote, int id)
{
    send_to(remote, id, (struct request){.operation = "destroy"}, NULL, &(struct error){0});
}

static int establish(struct remote *remote, struct error *err)
{
    struct reply reply = {0};
    int id =
        send_to(remote, -1, remote->creation, &reply, err) < 0 ? -1 : read_id(remote, &reply, err);

    reply_free(&reply);
    for (size_t i = 0; id >= 0 && i < remote->declarations.count; i++) {
        if (send_to(remote, id, remote->declarations.items[i], NULL, err) < 0) {
            abandon(remote, id);
            id = -1;
        }
    }
    remote->id = id;
    return id < 0 ? -1 : 0;
}

static bool prepare(struct remote *remote, const struct site *site, struct request creation,
                    struct error *err)
{
    pthread_mutex_init(&remote->lock, NULL);
    remote->creation = creation;
    remote->id = -1;
    return (remote->site = site ? site : site_find(NULL, err));
}

static int keep_or_abandon(struct remote *remote, struct error *err)
{
    if (keep_alive_add(remote, err) == 0)
        return 0;
    abandon(remote, remote->id);
    return -1;
}

int remote_create(struct remote *remote, const struct site *site, struct request creation,
                  struct error *err)
{
    if (!prepare(remote, site, creation, err) || establish(remote, err) < 0)
        return -1;
    return keep_or_abandon(remote, err);
}

int remote_query(struct remote *remote, struct request creation, struct reply *reply,
                 struct error *err)
{
    struct request query = creation;

    query.operation = "query";
    if (!prepare(remote, NULL, creation, err) || send_to(remote, -1, query, reply, err) < 0)
        return -1;
    if (reply->has_frames)
        return 0;
    remote->id = read_id(remote, reply, err);
    return remote->id < 0 ? -1 : keep_or_abandon(remote, err);
}

void remote_free(struct remote *remote)
{
    keep_alive_remove(remote);
    for (size_t i = 0; i < remote->declarations.count; i++)
        request_free(&remote->declarations.items[i]);
    free(remote->declarations.items);
    request_free(&remote->creation);
    *remote = (struct remote){.id = -1};
}

int remote_attempt(struct remote *remote, struct request request, struct reply *reply,
                   struct error *err)
{
    keep_alive_resume();
    if (remote->id < 0 && establish(remote, err) < 0)
        return -1;
    if (send_to(remote, remote->id, request, reply, err) == 0)
        return 0;
    if (err->kind == ERROR_UNKNOWN_RESOURCE) {
        remote->id = -1;
        remote->restorations++;
    }
    return -1;
}

int remote_call(struct remote *remote, struct request request, struct reply *reply,
                struct error *err)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        if (remote_attempt(remote, request, reply, err) == 0)
            return 0;
        if (err->kind != ERROR_UNKNOWN_RESOURCE)
            return -1;
    }
    err->kind = ERROR_TEMPORARY;
    return -1;
}

static bool is_known(const struct remote *remote, const struct buffer *parameters)
{
    for (size_t i = 0; i < remote->declarations.count; i++) {
        const struct buffer *known = &remote->declarations.items[i].parameters;

        if (known->size == parameters->size && !memcmp(known->data, parameters->data, known->size))
            return true;
    }
    return false;
}

int remote_declare(struct remote *remote, struct request declaration, struct error *err)
{
    int status = ARRAY_RESERVE(remote->declarations, remote->declarations.count + 1)
                     ? remote_call(remote, declaration, NULL, err)
                     : error_no_memory(err);

    if (status == 0 && !is_known(remote, &declaration.parameters))
        remote->declarations.items[remote->declarations.count++] = declaration;
    else
        request_free(&declaration);
    return status;
}

int remote_signal(struct remote *remote, const char *operation, struct reply *reply,
                  struct error *err)
{
    int id = remote->id;

    if (id < 0)
        return error_raise(err, ERROR_UNKNOWN_RESOURCE, "Unknown resource.");
    return send_to(remote, id, (struct request){.operation = operation}, reply, err);
}

int remote_signal_or_restore(struct remote *remote, const char *operation, struct reply *reply,
                             struct error *err)
{
    int status = remote_signal(remote, operation, reply, err);

    if (status == 0 || err->kind != ERROR_UNKNOWN_RESOURCE)
        return status;
    pthread_mutex_lock(&remote->lock);
    status = remote_call(remote, (struct request){.operation = operation}, reply, err);
    pthread_mutex_unlock(&remote->lock);
    return status;
}

/* It must not be restored behind its client's back once it has ended. */
int remote_end(struct remote *remote, const char *operation, struct error *err)
{
    keep_alive_remove(remote);
    if (remote_signal(remote, operation, NULL, err) == 0 || err->kind == ERROR_UNKNOWN_RESOURCE)
        return 0;
    keep_alive_add(remote, &(struct error){0});
    return -1;
}
