#include "librgma/api/exception.h"
#include "librgma/connection.h"

static int create_table(struct connection *connection, const char *vdb, const char *statement,
                        int rule_count, char **rules, struct error *err)
{
    if (!vdb || !statement)
        return error_set(err, "the VDB's name and the statement may not be null");
    connection_begin(connection, "SchemaServlet", "createTable");
    connection_add_text(connection, "vdbName", vdb);
    connection_add_text(connection, "canForward", "true");
    connection_add_text(connection, "createTableStatement", statement);
    for (int i = 0; i < rule_count; i++) {
        if (!rules || !rules[i])
            return error_set(err, "rule %d is null", i);
        connection_add_text(connection, "tableAuthz", rules[i]);
    }
    return connection_send(connection, NULL, err);
}

int RGMASchema_createTable(const char *vdbName, const char *createTableStatement, int numRules,
                           char **rules, RGMAException **exception)
{
    struct error err;
    struct connection *connection = connection_open(NULL, &err);
    int status =
        connection ? create_table(connection, vdbName, createTableStatement, numRules, rules, &err)
                   : -1;

    connection_close(connection);
    exception_report(exception, status, &err);
    return status;
}
