/* Calls to the schema, the registry and the server. */
#pragma once

#include "cli/session.h"

/* Lists a call's parameters, as names and values in turn. */
#define WITH(...) ((const char *const[]){__VA_ARGS__, NULL})

struct request call_request(const char *servlet, const char *operation,
                            const char *const *parameters);
/* The same, for an operation of the schema in one VDB. */
struct request call_schema(const char *vdb, const char *operation, const char *const *parameters);
/* The same, for one on a table. */
struct request call_about(const struct table_name *table, const char *operation);

/* These two free the request. The second returns the number of rows, or -1. */
int call_do(struct request request, struct error *err);
int call_ask(struct request request, size_t width, struct reply *reply, struct error *err);

/* The reply's cells are the names, sorted. */
int call_list_tables(const char *vdb, struct reply *reply, struct error *err);
/* Appends the table's rules to `rules`. */
int call_get_rules(const struct table_name *table, text_list *rules, struct error *err);
