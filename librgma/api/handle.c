#include "librgma/api/handle.h"

#include "librgma/api/results.h"

bool handle_check(const void *handle, RGMAException **exception)
{
    struct error err;

    *exception = NULL;
    if (!handle)
        exception_report(exception, error_set(&err, "the producer or consumer is null"), &err);
    return handle;
}

bool handle_enter(void *handle, RGMAException **exception)
{
    return handle_check(handle, exception) &&
           pthread_mutex_lock(&((struct remote *)handle)->lock) == 0;
}

void handle_leave(void *handle, int status, const struct error *err, RGMAException **exception)
{
    pthread_mutex_unlock(&((struct remote *)handle)->lock);
    exception_report(exception, status, err);
}

bool handle_end(void *handle, const char *operation, RGMAException **exception)
{
    struct error err;
    int status = handle ? remote_end(handle, operation, &err) : 0;

    exception_report(exception, status, &err);
    return handle && status == 0;
}

RGMAResourceEndpoint *handle_endpoint(void *handle, RGMAException **exception)
{
    const struct remote *remote = handle;
    struct making making = {0};
    struct buffer url = {0};

    if (!handle_check(handle, exception))
        return NULL;
    buffer_printf(&url, "%s/%s", remote->site->url, remote->creation.servlet);
    buffer_text(&url);
    making.failed = buffer_check(&url, &making.err) < 0;

    RGMAResourceEndpoint *endpoint = making_array(&making, 1, sizeof *endpoint);
    if (endpoint)
        *endpoint = (RGMAResourceEndpoint){remote->id, url.data};
    else
        buffer_free(&url);
    making_finish(&making, exception);
    return endpoint;
}

int handle_read_terms(struct producer_terms *terms, RGMAStorageType storage, const char *name,
                      RGMASupportedQueries queries, struct error *err)
{
    if ((unsigned)storage > RGMAStorageType_DATABASE ||
        (unsigned)queries > RGMASupportedQueries_CHL)
        return error_set(
            err, "the storage type or the supported queries are none of their enums' values");
    terms->on_disk = storage == RGMAStorageType_DATABASE;
    terms->store_name = name;
    terms->history = queries & RGMASupportedQueries_CH;
    terms->latest = queries & RGMASupportedQueries_CL;
    return 0;
}
