/* What librgma and rgmad agree on, beyond the R-GMA 6 protocol. See docs/protocol.md. */
#pragma once

#define FRAMES_CONTENT_TYPE "application/x-rgma-frames"
#define END_HEADER "RGMA-End"
#define WARNING_HEADER "RGMA-Warning"
#define MAX_REQUEST_BODY ((size_t)128 << 20)
#define MAX_WAIT_MS 30000

/* The attribute of a new resource's id that gives the termination interval, in seconds. */
#define INTERVAL_ATTRIBUTE "i"

enum query_type { QUERY_CONTINUOUS, QUERY_HISTORY, QUERY_LATEST, QUERY_STATIC, QUERY_TYPE_COUNT };

static inline const char *query_type_name(enum query_type type)
{
    static const char *const names[] = {"continuous", "history", "latest", "static"};

    return names[type];
}
