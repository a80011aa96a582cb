/* The session's primary and secondary producer. */
#pragma once

#include "cli/session.h"

/* Makes the producer, if there is none, with the tables of its plan. */
int plan_open(struct producer_plan *plan, struct error *err);
/* Its rows stay for their retention periods. */
int plan_close(struct producer_plan *plan, struct error *err);
/* The primary producer's outlet for a table, which is declared if need be. */
struct outlet *plan_outlet(struct producer_plan *plan, const char *table, struct error *err);
