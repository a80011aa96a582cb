#include "librgma/api/results.h"

#include <string.h>
#include <strings.h>

static void *checked(struct making *making, void *made)
{
    if (!made)
        making->failed = error_no_memory(&making->err);
    return made;
}

void *making_array(struct making *making, size_t count, size_t size)
{
    return count && !making->failed ? checked(making, calloc(count, size)) : NULL;
}

char *making_text(struct making *making, const char *text)
{
    return text && !making->failed ? checked(making, strdup(text)) : NULL;
}

int making_ask(struct making *making, struct request *request, size_t width, size_t nullable)
{
    int rows = request_send_once(request, &making->reply, &making->err) < 0
                   ? -1
                   : reply_rows(&making->reply, width, nullable, &making->err);

    making->failed = rows < 0;
    return rows < 0 ? 0 : rows;
}

bool making_finish(struct making *making, RGMAException **exception)
{
    reply_free(&making->reply);
    exception_report(exception, making->failed, &making->err);
    return !making->failed;
}

RGMAColumnType making_column_type(struct making *making, const char *name)
{
    static const char *const names[] = {"INTEGER", "REAL", "DOUBLE", "TIMESTAMP", "CHAR",
                                        "VARCHAR", "DATE", "TIME",   "BIGINT",    "TEXT"};

    for (size_t i = 0; name && i < COUNT_OF(names); i++)
        if (!strcasecmp(name, names[i]))
            return (RGMAColumnType)i;
    if (name && !strcasecmp(name, "DOUBLE PRECISION"))
        return RGMAColumnType_DOUBLE;
    if (name)
        making->failed = error_set(&making->err, "the server gave the unknown type %s", name);
    return RGMAColumnType_EXPRESSION;
}
