/* Tuples and templates as lists of fields, and as the words of a command line. */
#pragma once

#include "grid/wire/fields.h"

#define TUPLE_MAX_SIZE ((size_t)8 << 20)
enum { SPACE_MAX_NAME = 200 };

/* What a client asks of a space. With `client`, `number` tells a request that is made again. */
struct space_request {
    int64_t client, number;
    int64_t tuple, secret; /* a lease */
    int64_t wait_ms, lease_ms;
    struct fields fields;
};

void space_request_append(struct buffer *out, const struct space_request *request);
int space_request_read(struct packet packet, struct space_request *request, struct error *err);

int space_check_name(const char *name, struct error *err);
/* Whether `name` is that space, or one nested in it. */
bool space_holds(const char *space, const char *name);

/* Returns the number of fields, or -1. The rest take only what has passed. */
int tuple_check(struct fields tuple, bool is_template, struct error *err);
bool tuple_matches(struct fields pattern, struct fields tuple);

/* The same for all tuples of one space that have as many fields, and the same first `depth` of
 * them. It is stored. 0 for a template with a wildcard among those. */
int64_t tuple_key(const char *space, struct fields tuple, int depth);

/* A word is a number if it reads as one, a wildcard such as ? or ?text, hex:BYTES, text:ESCAPED, or
 * else plain text. */
int tuple_append_word(struct buffer *out, const char *word, struct error *err);
/* Words that read back the same, with that between them. */
void tuple_spell(struct buffer *out, struct fields tuple, const char *between);
