/* Pages that are compiled into the program. */
#pragma once

#include "common/web/http.h"

struct embedded_file {
    const char *name, *start, *end;
};

/* Declares symbol_start and symbol_end around the bytes of `path`. */
#define EMBED(symbol, path) \
    __asm__(".pushsection .rodata\n" #symbol "_start:\n.incbin \"" path "\"\n" #symbol \
            "_end:\n.popsection"); \
    extern const char symbol##_start[] __attribute__((visibility("hidden"))); \
    extern const char symbol##_end[] __attribute__((visibility("hidden")));

/* Replies with the file of that name, or with 404. `files` ends with a NULL name. */
void embedded_serve(const struct embedded_file *files, const char *name, struct http_reply *reply);

/* Keeps a page to its own files, and its address away from other sites and from caches. */
void embedded_protect(struct http_reply *reply);
