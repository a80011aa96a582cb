/* What one continuous query makes of each frame. It follows changes to its table's definition and
 * rules, and the loss of a grant. Use it from one thread at a time. */
#pragma once

#include "common/db/filter.h"
#include "consumer/access.h"
#include "consumer/mediator.h"

/* Start with it zeroed but for the first three. */
struct topic {
    struct mediator *mediator;
    bool describes;    /* its columns are the consumer's */
    struct seen *seen; /* may be NULL */
    char *select;      /* NULL for whole rows, which keep their identity */
    char *predicate;
    uint64_t version, revocations;
    struct access access;
    struct sieve sieve;
    struct filter *filter;
};

/* Free the topic even if these fail. */
int topic_open_select(struct topic *topic, const char *select, struct error *err);
int topic_open_whole(struct topic *topic, const struct relation *relation, const char *predicate,
                     struct error *err);
void topic_free(struct topic *topic);

/* Fails if the query no longer suits the table. Call it before each frame. */
int topic_follow_schema(struct topic *topic, struct error *err);
/* Appends the result for the rows of a stored frame. */
int topic_filter(struct topic *topic, struct frame *frame, frame_list *out, struct error *err);
