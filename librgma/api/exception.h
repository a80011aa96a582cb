#pragma once

#include "common/base/error.h"

#include <rgma/rgma.h>

/* Ends a public call: stores NULL if `status` is 0, or else `err` as an exception. */
void exception_report(RGMAException **exception, int status, const struct error *err);
/* Notes what a failed call did store. Accepts NULL. */
void exception_count(RGMAException *exception, int stored);
