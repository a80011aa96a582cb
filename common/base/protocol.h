/* What librgma and rgmad agree on, beyond the R-GMA 6 protocol. See docs/protocol.md. */
#pragma once

#include "common/base/clock.h"

#define FRAMES_CONTENT_TYPE "application/x-rgma-frames"
#define END_HEADER "RGMA-End"
#define WARNING_HEADER "RGMA-Warning"
#define MAX_REQUEST_BODY ((size_t)128 << 20)
#define MAX_WAIT_MS 30000
/* A query is aborted once it has worked so long for one call, and a client waits to hear of that.
 */
#define MAX_WORK_PER_CALL (300 * SECOND)
#define USUAL_PATIENCE (MAX_WORK_PER_CALL + 30 * SECOND)

/* The attribute of a new resource's id that gives the termination interval, in seconds. */
#define INTERVAL_ATTRIBUTE "i"

#define SOCKET_NAME "rgmad.sock"
/* The named store that all clients of the user's own server share, and that keeps rows for ever. */
#define KEPT_STORE "kept"

/* Parts of messages that clients act on. */
#define NO_LATEST_ROWS "has no key, so it has no latest rows"
#define WARNING_NO_PRODUCERS "No suitable producers to answer the query"
#define WARNING_ABORTED "The query was aborted - results are incomplete"

enum query_type { QUERY_CONTINUOUS, QUERY_HISTORY, QUERY_LATEST, QUERY_STATIC, QUERY_TYPE_COUNT };

static inline const char *query_type_name(enum query_type type)
{
    static const char *const names[] = {"continuous", "history", "latest", "static"};

    return names[type];
}
