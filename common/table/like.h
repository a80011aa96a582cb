#pragma once

/* As in SQLite. The time is at worst the product of the pattern's length and the text's. */
enum { LIKE_MAX_PATTERN = 50000 };

/* SQL's LIKE, which here minds letter case: % is any text, and _ any one UTF-8 character. */
bool like_matches(const char *pattern, const char *text);
