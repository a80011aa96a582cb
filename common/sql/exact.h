/* Reads a value as a file spells it, where an INSERT would be more lenient. */
#pragma once

#include "common/table/column.h"

/* Refuses what the column could hold only cut or rounded. Blanks alone are NULL, unless the column
 * holds any text. `text` may be in `scratch` if it is a number. */
int column_read_exactly(const struct column *column, const char *text, struct value *value,
                        char scratch[VALUE_SPELLING_SIZE], struct error *err);
