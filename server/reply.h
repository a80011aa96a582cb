/* Replies in R-GMA's XML. Those that return an int return 0, to end an operation with. */
#pragma once

#include "server/servlet.h"

/* Cells are listed flat, row after row. Start with it zeroed. */
struct tuples {
    struct buffer cells;
    size_t count;
};

void tuples_add_text(struct tuples *tuples, const char *text); /* NULL for NULL */
void tuples_add_number(struct tuples *tuples, int64_t number);
void tuples_add_boolean(struct tuples *tuples, bool boolean);

/* Frees `tuples`. */
int reply_tuples(struct call *call, struct tuples *tuples, size_t columns);
int reply_text(struct call *call, const char *text);
int reply_number(struct call *call, int64_t number);
/* Replaces whatever was written so far by call->err. */
void reply_error(struct call *call);
