/* Fills a secondary producer's store: a thread that runs a continuous query with its creator's
 * rights, and stores the rows as they are. */
#pragma once

#include "producer/producer.h"

/* Borrows `services`, of which it needs the schema and the registry by its first use. */
struct relays relays_using(const struct producer_services *services);
