#pragma once

#include "common/format/printer.h"

/* A table element; nothing at all for no rows. */
extern const struct format html_format;
