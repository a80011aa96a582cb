#include "cli/calls.h"

#include "cli/output.h"

#include <strings.h>

struct request call_request(const char *servlet, const char *operation,
                            const char *const *parameters)
{
    struct request request = {servlet, .operation = operation};

    for (; parameters && *parameters; parameters += 2)
        request_add_text(&request, parameters[0], parameters[1]);
    return request;
}

struct request call_schema(const char *vdb, const char *operation, const char *const *parameters)
{
    struct request request = call_request("SchemaServlet", operation, parameters);

    request_add_text(&request, "vdbName", vdb);
    request_add_text(&request, "canForward", "true");
    return request;
}

struct request call_about(const struct table_name *table, const char *operation)
{
    return call_schema(table->vdb, operation, WITH("tableName", table->name));
}

int call_do(struct request request, struct error *err)
{
    struct reply reply = {0};
    int status = request_send_once(&request, &reply, err);

    reply_free(&reply);
    return status;
}

int call_ask(struct request request, size_t width, struct reply *reply, struct error *err)
{
    if (request_send_once(&request, reply, err) < 0)
        return -1;
    if (reply->warning.size)
        complain("Warning: %s", buffer_text(&reply->warning));
    return reply->cells.count % width ? error_set(err, "the server's reply has the wrong shape")
                                      : (int)(reply->cells.count / width);
}

static int ask_texts(struct request request, struct reply *reply, struct error *err)
{
    return call_ask(request, 1, reply, err) < 0 ? -1 : reply_rows(reply, 1, 1, err);
}

static int compare_names(const void *a, const void *b)
{
    return strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

int call_list_tables(const char *vdb, struct reply *reply, struct error *err)
{
    int count = ask_texts(call_schema(vdb, "getAllTables", NULL), reply, err);

    if (count > 0)
        qsort(reply->cells.items, (size_t)count, sizeof(char *), compare_names);
    return count;
}

int call_get_rules(const struct table_name *table, text_list *rules, struct error *err)
{
    struct reply reply = {0};
    int status = ask_texts(call_about(table, "getAuthorizationRules"), &reply, err);

    for (size_t i = 0; status >= 0 && i < reply.cells.count; i++)
        status = text_list_add(rules, reply.cells.items[i], err);
    reply_free(&reply);
    return status;
}
