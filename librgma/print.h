/* For our commands: the library itself prints nothing. */
#pragma once

#include "common/format/printer.h"
#include "librgma/subscriber.h"

/* Prints a one-time query's rows, logs its warnings, and ends both the query and the printer. */
int subscriber_print(struct subscriber *subscriber, struct printer *printer, struct error *err);
