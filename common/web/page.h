/* A page whose files are compiled into the program, by scripts/embed-page. */
#pragma once

#include "common/web/http.h"

/* A page's files end with a NULL name. */
struct page_file {
    const char *name;
    const unsigned char *bytes;
    size_t size;
};

/* Replies with the file of that name, or with 404. The empty name is index.html. */
void page_serve(const struct page_file *files, const char *name, struct http_reply *reply);

/* Keeps a page to its own files, and its address away from other sites and from caches. */
void page_protect(struct http_reply *reply);
