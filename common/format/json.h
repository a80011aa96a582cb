#pragma once

#include "common/base/buffer.h"

#include <jansson.h>

/* A JSON string for any bytes, with U+FFFD for those that are not UTF-8; null for NULL. */
json_t *json_from_text(const char *text);
/* Appends `json` in compact form, and releases it. A NULL `json` counts as a lack of memory. */
void json_append(struct buffer *out, json_t *json, size_t flags);
