#include "common/web/page.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

static const char *type_of(const char *name)
{
    const char *extension = strrchr(name, '.');

    if (!strcmp(extension, ".js"))
        return "text/javascript; charset=UTF-8";
    return !strcmp(extension, ".css") ? "text/css; charset=UTF-8" : "text/html; charset=UTF-8";
}

/* Else a browser finds the modules one import after another, each a round trip through a tunnel. */
static void announce_modules(const struct page_file *files, struct http_reply *reply)
{
    for (; files->name; files++) {
        char link[NAME_MAX + 32];

        snprintf(link, sizeof link, "<%s>; rel=modulepreload", basename(files->name));
        if (!strcmp(strrchr(files->name, '.'), ".js"))
            http_add_header(reply, "Link", link);
    }
}

void page_serve(const struct page_file *files, const char *name, struct http_reply *reply)
{
    if (!*name)
        announce_modules(files, reply);
    while (files->name && strcmp(basename(files->name), *name ? name : "index.html") != 0)
        files++;
    if (!files->name) {
        reply->status = 404;
        return;
    }
    reply->type = type_of(files->name);
    buffer_append(&reply->body, files->bytes, files->size);
}

void page_protect(struct http_reply *reply)
{
    http_add_header(reply, "Content-Security-Policy",
                    "default-src 'self'; img-src data:; frame-ancestors 'none'");
    http_add_header(reply, "Referrer-Policy", "no-referrer");
    http_add_header(reply, "X-Content-Type-Options", "nosniff");
    http_add_header(reply, "Cache-Control", "no-store");
}
