/* A continuous consumer's feeds from other servers. It has one from each server of its tables'
 * VDBs, with producers or not, so that a table's first rows there cannot slip by. */
#pragma once

#include "consumer/fetch.h"

struct far_feed {
    const struct site *site;
    struct fetch *fetch;
    bool matters; /* the server may have producers, so the user is told if it fails */
    bool is_listed, has_ended;
};

/* What a consumer wants of one table. Both are borrowed. */
struct far_wish {
    const struct relation *relation;
    const struct condition *where;
};

/* Start with it zeroed but for `mediator`, and add the wishes. */
struct far_feeds {
    struct mediator *mediator;
    ARRAY(struct far_wish) wishes;
    struct map feeds;    /* by site */
    struct inbox *inbox; /* gets the feeds that have news */
    int64_t next_review;
};

/* Follows the servers that join and leave. It is cheap to call often. With `awaits`, the new feeds
 * are running when it returns. */
int far_feeds_review(struct far_feeds *feeds, bool awaits, struct error *err);
/* Whether what the inbox gave is one of these. */
struct far_feed *far_feeds_own(struct far_feeds *feeds, void *token);
void far_feeds_free(struct far_feeds *feeds);
