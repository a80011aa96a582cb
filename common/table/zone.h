/* The minimum and maximum of each column over several frames, by which a scan passes them all by
 * without touching one. */
#pragma once

#include "common/table/condition.h"

/* It has the form of a frame with no payloads. Release it as one. NULL if memory ran out. */
struct frame *zone_create(const struct frame *first);
/* False if the frame has other columns; the zone is then of no use. */
bool zone_widen(struct frame *zone, const struct frame *frame);
/* Whether no row in the zone can meet the condition. `batch` is only for its memory. */
bool zone_rules_out(struct frame *zone, const struct table *table, const struct condition *where,
                    struct batch *batch);
