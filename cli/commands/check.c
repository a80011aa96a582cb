/* A round trip through the table that R-GMA 6's guides use. */
#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/output.h"
#include "common/base/random.h"
#include "librgma/subscriber.h"

static const char user_table[] =
    "CREATE TABLE userTable (userId VARCHAR(255) NOT NULL PRIMARY KEY, aString VARCHAR(255), "
    "aReal REAL, anInt INTEGER)";

static int report(const char *label, const char *operation, struct error *err)
{
    struct reply reply = {0};
    int rows = call_ask(call_request("RGMAService", operation, NULL), 1, &reply, err);

    if (rows > 0)
        say("ok  %s %s", label, reply.cells.items[0]);
    reply_free(&reply);
    return rows;
}

static int publish(struct publisher *publisher, const char *key, struct error *err)
{
    char sql[200];

    snprintf(sql, sizeof sql, "INSERT INTO default.userTable (userId) VALUES ('%s')", key);

    struct request request = call_request(NULL, "insert", WITH("insert", sql));
    bool failed =
        publisher_open(publisher, NULL, (struct producer_terms){.history = true}, err) < 0 ||
        !publisher_declare(publisher, "default.userTable", "", 60, 60, err) ||
        remote_call(&publisher->remote, request, NULL, err) < 0;
    request_free(&request);
    return -failed;
}

static int find(const char *key, struct error *err)
{
    struct subscriber subscriber = {0};
    frame_list frames = {0};
    char sql[200];
    const char *select = sql, *warning;
    size_t rows = 0;

    snprintf(sql, sizeof sql, "SELECT userId FROM default.userTable WHERE userId = '%s'", key);

    int status = subscriber_open(
        &subscriber, NULL,
        subscriber_creation((struct subscriber_query){QUERY_HISTORY, &select, .select_count = 1}),
        err);
    while (status == 0 && !subscriber.ended) {
        status = subscriber_pop(&subscriber, 1000, &frames, &warning, err);
        for (size_t i = 0; i < frames.count; i++)
            rows += frames.items[i]->rows;
        frame_list_free(&frames);
    }
    remote_end(&subscriber.remote, "close", &(struct error){0});
    subscriber_free(&subscriber);
    if (status == 0 && rows != 1)
        return error_set(err, "%zu rows came back instead of 1; see \"show rules of userTable\"",
                         rows);
    return status;
}

int run_check(struct invocation *call)
{
    struct error *err = &call->err;
    const struct site *site = site_find(NULL, err);
    struct publisher publisher = {0};
    char key[RANDOM_TOKEN_SIZE];

    if (!site || invocation_end(call) < 0)
        return -1;
    say("ok  reached %s", site->url);
    if (report("its version is", "getVersion", err) < 0 || report("you are", "getSubject", err) < 0)
        return -1;
    /* A site may have made the table in its own way. */
    if (call_do(call_schema("default", "createTable",
                            WITH("createTableStatement", user_table, "tableAuthz", "::RW")),
                err) < 0)
        complain("Warning: %s", err->message);
    random_token(key);

    bool failed = publish(&publisher, key, err) < 0 || find(key, err) < 0;
    remote_end(&publisher.remote, "destroy", &(struct error){0});
    publisher_free(&publisher);
    if (!failed)
        say("ok  published a row in default.userTable, and a query found it");
    return -failed;
}
