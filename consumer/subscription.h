/* The continuous queries of one consumer. Each producer's rows come in the order that it got them,
 * across tables too. */
#pragma once

#include "consumer/mediator.h"

struct subscription;

/* Borrows `mediator`. */
struct subscription *subscription_create(struct mediator *mediator, struct error *err);
void subscription_destroy(struct subscription *subscription); /* accepts NULL */

/* Starts one more SELECT, and appends its heading to `headings`. */
int subscription_add(struct subscription *subscription, const char *sql, frame_list *headings,
                     struct error *err);

/* Filters the next frame that a producer has, into `out`, waiting until the monotonic `deadline`
 * at most. Returns 1, even if no row passed; 0 if there was no frame; or -1. */
int subscription_read(struct subscription *subscription, int64_t deadline, frame_list *out,
                      struct error *err);

/* Ends all waiting. Unlike the others, any thread may call it at any time. */
void subscription_interrupt(struct subscription *subscription);
