/* One task at an engine, from the asking to its end. */
#pragma once

#include "common/base/list.h"
#include "common/base/map.h"
#include "grid/bank/teller.h"
#include "grid/engine/engine.h"
#include "grid/engine/stock.h"

struct guest {
    struct stream *stream;
    struct stock stock;
    struct map places; /* by their numbers */
    char subject[];
};

struct place {
    struct guest *guest;
    uint32_t number;
    struct needs needs;
    int64_t price;
    struct list link; /* in the engine's queue, or among those that it has granted */
    bool is_granted, is_paid;
    int64_t idle_since;  /* while it is granted and not running; or 0 */
    struct buffer early; /* START, and what came before the warden was there */
    struct stream *warden;
    struct charge charge;
};

/* Takes a guest's packet for its task. */
void place_take(struct place *place, struct packet packet);
/* Starts the task if it has all that it needs. */
void place_try_start(struct place *place);
/* Tells the guest why, if that is given. */
void place_end(struct place *place, const char *why);

/* The engine's own, for places. */
const struct engine_terms *engine_terms(void);
const struct member *engine_member(void);
void engine_take_back(struct place *place);
