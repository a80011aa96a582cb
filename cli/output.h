/* What commands print besides a query's rows. */
#pragma once

#include "cli/session.h"

/* Each prints one line, in which no byte can steer a terminal. */
void say(const char *format, ...) PRINTF_LIKE(1);
void complain(const char *format, ...) PRINTF_LIKE(1);

/* Prints cells, row after row, in the session's format. `headings` ends with NULL. */
int output_cells(const struct session *session, const char *const *headings,
                 const char *const *cells, size_t rows, struct error *err);
/* A grid of names and values, with no heading. */
int output_pairs(const char *const *cells, size_t rows, struct error *err);

/* A line that introduces a grid. Other formats have only their rows. */
#define say_title(session, ...) ((session)->format == &grid_format ? say(__VA_ARGS__) : (void)0)

/* Whether standard output is a pipe that nobody reads any more. */
bool output_is_closed(void);
