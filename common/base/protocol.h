/* What librgma and rgmad agree on, beyond the R-GMA 6 protocol. See docs/server.md. */
#pragma once

#define FRAMES_CONTENT_TYPE "application/x-rgma-frames"
#define END_HEADER "RGMA-End"
#define WARNING_HEADER "RGMA-Warning"
#define MAX_REQUEST_BODY ((size_t)128 << 20)
#define MAX_WAIT_MS 30000

/* The cells in each row of getTableDefinition's reply. */
enum { DEFINITION_NAME = 1, DEFINITION_TYPE = 2, DEFINITION_CELLS = 7 };

enum query_type { QUERY_CONTINUOUS, QUERY_HISTORY, QUERY_LATEST, QUERY_TYPE_COUNT };

static inline const char *query_type_name(enum query_type type)
{
    return type == QUERY_CONTINUOUS ? "continuous" : type == QUERY_HISTORY ? "history" : "latest";
}
