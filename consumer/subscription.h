/* The continuous queries of one consumer. Each producer's rows come in the order that it got them,
 * across tables too. It ends once the rows that came before the mediator's stop time are out. */
#pragma once

#include "consumer/mediator.h"

/* These two borrow `mediator`. */
struct answer *subscription_open(struct mediator *mediator, const char *const *selects,
                                 size_t count, struct error *err);
/* For a secondary producer, or another server: of each table, the rows that meet its predicate, as
 * they are stored. */
struct answer *subscription_open_whole(struct mediator *mediator,
                                       const struct relation *const *relations,
                                       const char *const *predicates, size_t count,
                                       struct error *err);

struct subscriber_info {
    const struct caller *owner;
    bool is_secondary;
    const char *query; /* a secondary producer's predicate */
};

/* Whose a subscribed interest is. */
struct subscriber_info subscription_describe(const struct interest *interest);
