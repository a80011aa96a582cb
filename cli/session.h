/* What one run of rgma remembers from command to command. */
#pragma once

#include "common/base/protocol.h"
#include "common/format/printer.h"
#include "common/sql/token.h"
#include "librgma/publisher.h"

#include <limits.h>

#define FOR_EVER INT_MAX

struct table_name {
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1], full[TABLE_FULL_NAME_SIZE];
};

/* Each text is the list's own. */
typedef ARRAY(char *) text_list;

/* The settings of the primary or the secondary producer, and the producer itself. */
struct producer_plan {
    bool secondary;
    int history_seconds, latest_seconds;
    char storage[TABLE_MAX_NAME + 1]; /* "memory", "database" or a store's name */
    text_list tables, predicates;     /* side by side */
    struct publisher *publisher;      /* NULL until it is needed */
};

struct session {
    bool own_server, leaving;
    const struct format *format;
    char vdb[TABLE_MAX_NAME + 1];
    enum query_type query_type;
    bool query_type_chosen;
    int interval_seconds, timeout_seconds; /* 0 for none */
    struct buffer directed_to;             /* "ID URL", or empty for the mediator */
    struct producer_plan primary, secondary;
    text_list rules, history;
    int script_depth;
};

/* `url` is NULL for the one in the settings, or else the user's own server. */
int session_open(struct session *session, const char *url, const char *vdb, struct error *err);
int session_close(struct session *session, struct error *err);
int session_use_vdb(struct session *session, const char *vdb, struct error *err);

/* Reads "name" or "vdb.name". */
int session_read_table(const struct session *session, struct token *token, struct table_name *table,
                       struct error *err);

int text_list_add(text_list *list, const char *text, struct error *err);
void text_list_remove(text_list *list, size_t index);
void text_list_free(text_list *list);
