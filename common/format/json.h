#pragma once

#include "common/table/batch.h"

#include <jansson.h>

/* A JSON string for any bytes, with U+FFFD for those that are not UTF-8; null for NULL. */
json_t *json_from_text(const char *text);
/* Appends `json` in compact form, and releases it. A NULL `json` counts as a lack of memory. */
void json_append(struct buffer *out, json_t *json, size_t flags);
void json_append_text(struct buffer *out, const char *text);

/* Some rows of a result, for a browser. The first line is a list of rows, whose values are text or
 * null, so that no digit is lost. The second says how many they are, so that the first need not be
 * parsed until it is shown. */
struct json_page {
    struct buffer *out;
    size_t rows;
};

/* False if the page is full. The batch's columns must be decoded. */
bool json_page_add(struct json_page *page, const struct batch *batch, size_t row);
void json_page_end(struct json_page *page, bool ended, const char *warning);
