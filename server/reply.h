/* Replies in R-GMA's XML. Those that return an int return 0, to end an operation with. */
#pragma once

#include "server/servlet.h"

/* Cells are listed flat, row after row. Start with it zeroed. */
struct tuples {
    struct buffer cells, attributes;
    size_t count;
    bool more_to_come;
};

void tuples_add_text(struct tuples *tuples, const char *text); /* NULL for NULL */
void tuples_add_value(struct tuples *tuples, struct value value);
void tuples_add_number(struct tuples *tuples, int64_t number);
void tuples_add_boolean(struct tuples *tuples, bool boolean);

/* Frees `tuples`. With a negative `status` it only does that, and returns -1. */
int reply_tuples(struct call *call, int status, struct tuples *tuples, size_t columns);
int reply_text(struct call *call, const char *text);
int reply_number(struct call *call, int64_t number);
/* These three pass on a negative status or id. */
int reply_ok(struct call *call, int status);
int reply_boolean(struct call *call, int status);
int reply_resource(struct call *call, int id);
/* For close and destroy, which succeed for an unknown resource too. */
int reply_ended(struct call *call, int status);
/* Replaces whatever was written so far by call->err. */
void reply_error(struct call *call);

/* For a reply of any other shape. Returns the body. */
struct buffer *reply_xml(struct call *call);
/* These two append ` name="value"`. */
void xml_append_text(struct buffer *out, const char *name, const char *value);
void xml_append_number(struct buffer *out, const char *name, int64_t value);
