/* The optional parts whose libraries were missing at the build. */
#pragma once

#include <string.h>

#define BUILT_WITHOUT(what) \
    "this installation was built without " what "; build it again after ./configure has found that"

/* `part` is as ./configure names it. */
static inline bool is_left_out(const char *part)
{
    return strstr(LEFT_OUT, part);
}
