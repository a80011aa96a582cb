#include "librgma/request.h"

#include "common/base/protocol.h"
#include "librgma/connection.h"

#include <stdio.h>
#include <string.h>

/* Parameters go in the body, where only these need an escape. */
void request_add_text(struct request *request, const char *name, const char *value)
{
    struct buffer *out = &request->parameters;

    request->lacks_text |= !value;
    buffer_append_text(out, name);
    buffer_append_byte(out, '=');
    while (value && *value) {
        size_t plain = strcspn(value, "%+&=");

        buffer_append(out, value, plain);
        value += plain;
        if (*value)
            buffer_printf(out, "%%%02X", *value++);
    }
    buffer_append_byte(out, '&');
}

void request_add_number(struct request *request, const char *name, int64_t value)
{
    buffer_printf(&request->parameters, "%s=%lld&", name, (long long)value);
}

int request_send(const struct request *request, const struct site *site, int id,
                 struct reply *reply, struct error *err)
{
    const struct buffer *body = request->frames ? request->frames : &request->parameters;
    char path[200];

    reply_clear(reply);
    if (request->lacks_text)
        return error_set(err, "a string that was passed to %s is null", request->operation);
    if (buffer_check(body, err) < 0)
        return -1;
    snprintf(path, sizeof path, id < 0 ? "%s/%s" : "%s/%s?connectionId=%d", request->servlet,
             request->operation, id);

    int status =
        connection_post(site,
                        (struct post){path, body, request->frames,
                                      request->patience ? request->patience : USUAL_PATIENCE},
                        reply, err);
    return status < 0 || reply->has_frames ? status : reply_parse(reply, err);
}

int request_send_once(struct request *request, struct reply *reply, struct error *err)
{
    const struct site *site = site_find(NULL, err);
    int status = site ? request_send(request, site, -1, reply, err) : -1;

    request_free(request);
    return status;
}
