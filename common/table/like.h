#pragma once

#include <stdbool.h>

/* SQL's LIKE, which here minds letter case: % is any text, and _ any one UTF-8 character. */
bool like_matches(const char *pattern, const char *text);
