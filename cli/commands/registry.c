/* What the server can list: VDBs, producers, consumers, stores and tokens. */
#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/duration.h"
#include "cli/output.h"

/* Prints the reply as it is, or says that there is `none`. */
static int list(struct invocation *call, struct request request, const char *none,
                const char *const *headings)
{
    struct reply reply = {0};
    size_t width = 1;

    if (invocation_end(call) < 0) {
        request_free(&request);
        return -1;
    }
    while (headings[width])
        width++;

    int rows = call_ask(request, width, &reply, &call->err);
    if (rows == 0)
        say_title(call->session, "No %s", none);
    if (rows >= 0)
        rows = output_cells(call->session, headings, reply.cells.items, (size_t)rows, &call->err);
    reply_free(&reply);
    return rows;
}

static struct request at_service(const char *operation, const char *const *parameters)
{
    return call_request("RGMAService", operation, parameters);
}

static struct request at_registry(const struct table_name *table, const char *operation)
{
    struct request request = call_about(table, operation);

    request.servlet = "RegistryServlet";
    return request;
}

int run_show_vdbs(struct invocation *call)
{
    return list(call, call_request("SchemaServlet", "listVdbs", NULL), "VDBs", WITH("VDB"));
}

int run_show_indexes(struct invocation *call)
{
    struct table_name table;

    return invocation_table(call, &table) < 0 ? -1
                                              : list(call, call_about(&table, "getTableIndexes"),
                                                     "indexes", WITH("Index", "Column"));
}

int run_show_rules(struct invocation *call)
{
    struct table_name table;

    return invocation_table(call, &table) < 0
               ? -1
               : list(call, call_about(&table, "getAuthorizationRules"), "rules", WITH("Rule"));
}

/* As R-GMA 6 lists them. */
static int list_producers(struct invocation *call, const struct table_name *table)
{
    enum { URL, ID, SECONDARY, CONTINUOUS, STATIC, HISTORY, LATEST, WIDTH = 9 };
    static const char *const types[] = {"C", "CH", "CL", "CHL"};
    struct reply reply = {0};
    int rows = call_ask(at_registry(table, "getAllProducersForTable"), WIDTH, &reply, &call->err);

    for (int i = 0; i < rows; i++) {
        const char **in = &reply.cells.items[i * WIDTH];
        const char *out[] = {
            in[URL], in[ID],
            reply_is_true(in[STATIC])
                ? "S"
                : types[reply_is_true(in[HISTORY]) + 2 * reply_is_true(in[LATEST])],
            reply_is_true(in[SECONDARY]) ? "True" : "False"};

        memcpy(&reply.cells.items[i * COUNT_OF(out)], out, sizeof out);
    }
    if (rows == 0)
        say_title(call->session, "No producers for table %s", table->full);
    else if (rows > 0)
        say_title(call->session, "%d producers for table %s", rows, table->full);
    if (rows >= 0)
        rows =
            output_cells(call->session, WITH("Endpoint", "ID", "Query types", "Secondary producer"),
                         reply.cells.items, (size_t)rows, &call->err);
    reply_free(&reply);
    return rows;
}

int run_show_producers(struct invocation *call)
{
    struct table_name table;

    if (invocation_table(call, &table) < 0)
        return -1;
    if (!token_accept(&call->rest, "IN"))
        return invocation_end(call) < 0 ? -1 : list_producers(call, &table);
    return token_expect(&call->rest, "FULL", &call->err) < 0
               ? -1
               : list(call, at_registry(&table, "listProducers"), "producers",
                      WITH("ID", "Kind", "Predicate", "Owner", "Host", "Rows", "Rows/s"));
}

int run_show_consumers(struct invocation *call)
{
    struct table_name table;

    return invocation_table(call, &table) < 0
               ? -1
               : list(call, at_registry(&table, "listConsumers"), "consumers",
                      WITH("Kind", "Query", "Owner", "Host"));
}

int run_list_stores(struct invocation *call)
{
    return list(call, at_service("listTupleStores", NULL), "tuple stores",
                WITH("Name", "History", "Latest"));
}

int run_drop_store(struct invocation *call)
{
    char name[TABLE_MAX_NAME + 1];

    return token_expect_name(&call->rest, name, &call->err) < 0 || invocation_end(call) < 0
               ? -1
               : call_do(at_service("dropTupleStore", WITH("logicalName", name)), &call->err);
}

int run_show_user(struct invocation *call)
{
    return list(call, at_service("getSubject", NULL), "user", WITH("Subject"));
}

int run_create_token(struct invocation *call)
{
    struct buffer label = {0};
    struct reply reply = {0};
    int seconds = -1;

    if (token_accept(&call->rest, "FOR") && duration_read(&call->rest, &seconds, &call->err) < 0)
        return -1;

    struct request request =
        at_service("createToken", WITH("label", invocation_rest(call, &label)));
    if (seconds >= 0)
        request_add_number(&request, "lifetimeSec", seconds);

    int rows = call_ask(request, 2, &reply, &call->err);
    if (rows > 0) {
        complain("Token %s. Keep it in a private file, and name that in RGMA_TOKEN_FILE.",
                 reply.cells.items[0]);
        say("%s", reply.cells.items[1]);
    }
    buffer_free(&label);
    reply_free(&reply);
    return rows;
}

int run_show_tokens(struct invocation *call)
{
    return list(call, at_service("listTokens", NULL), "tokens", WITH("ID", "Label", "Expires"));
}

int run_drop_token(struct invocation *call)
{
    return call_do(at_service("revokeToken", WITH("tokenId", call->rest.text)), &call->err);
}
