#include "server/grants.h"

#include <string.h>

enum { MAX_GRANTS = 1000, MAX_TEXT = 1000 };

int grant_list(struct database *database, const struct caller *grantor, database_visitor *visit,
               void *context, struct error *err)
{
    return database_query(database,
                          "SELECT name, grantee FROM permit WHERE grantor = ?1 ORDER BY 1, 2",
                          CELLS(TEXT_CELL(grantor->subject)), visit, context, err);
}

int grant_give(struct database *database, const struct caller *grantor, const char *grantee,
               const char *name, struct error *err)
{
    int count = grant_list(database, grantor, NULL, NULL, err);

    if (count < 0)
        return -1;
    if (count >= MAX_GRANTS)
        return error_set(err, "one user gives at most %d grants", MAX_GRANTS);
    if (strlen(grantee) > MAX_TEXT || strlen(name) > MAX_TEXT || !*grantee)
        return error_set(
            err, "a grant needs a subject, and that and its name have at most %d bytes", MAX_TEXT);
    return database_run(database, "INSERT INTO permit VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING",
                        CELLS(TEXT_CELL(grantee), TEXT_CELL(grantor->subject), TEXT_CELL(name)),
                        err);
}

int grant_revoke(struct database *database, const struct caller *grantor, const char *grantee,
                 const char *name, struct error *err)
{
    int count = database_run(
        database,
        "DELETE FROM permit WHERE grantee = ?1 AND grantor = ?2 AND name = ?3 RETURNING name",
        CELLS(TEXT_CELL(grantee), TEXT_CELL(grantor->subject), TEXT_CELL(name)), err);

    return count ? count : error_set(err, "%.200s is not shared with %.200s", name, grantee);
}

static int add_grant(void *caller, const struct cell *row, struct error *err)
{
    return caller_add_grant(caller, row[0].value.text, row[1].value.text, err);
}

int grants_read(struct database *database, struct caller *caller, struct error *err)
{
    return database_query(database, "SELECT grantor, name FROM permit WHERE grantee = ?1",
                          CELLS(TEXT_CELL(caller->subject)), add_grant, caller, err) < 0
               ? -1
               : 0;
}
