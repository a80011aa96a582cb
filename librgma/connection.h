/* HTTP connections, which all of a process's handles share: a call takes an idle one, or opens
 * another. Any thread may call it. */
#pragma once

#include "librgma/reply.h"
#include "librgma/site.h"

#include <stdint.h>

struct post {
    const char *path; /* after the site's URL */
    const struct buffer *body;
    bool of_frames; /* otherwise the body is a form */
    int64_t patience;
};

/* Fills in a cleared reply's body, and what its headers say. */
int connection_post(const struct site *site, struct post post, struct reply *reply,
                    struct error *err);
