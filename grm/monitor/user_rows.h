/* Turns the records of GRM_ROW into rows of UserEvent. */
#pragma once

#include "grm/monitor/thread.h"

/* `size` is the record's, and has been checked to lie in its chunk. False if it makes no sense. */
bool user_rows_add(struct thread *thread, struct point *point, const void *record, size_t size);
