#pragma once

#include "common/base/error.h"

/* Says what to fix after a failure to use the server. */
void diagnose_connection(const struct error *failure);
