/* The engines that are registered, and whether each will do for a farm. */
#pragma once

#include "grid/farm/farm.h"

struct offer {
    const char *owner, *host;
    int64_t address, price, cores;
    struct needs needs; /* of each task there */
    double load;
};

/* The offer's text lasts through its visit. */
typedef void offer_visitor(const struct offer *offer);
/* Visits those that fit. If none does, `why_none` says what the nearest lacks. */
int offers_survey(const struct farm_terms *terms, offer_visitor *visit, struct error *why_none);
