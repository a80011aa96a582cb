#include "server/tokens.h"

#include "common/table/timestamp.h"

#include <openssl/sha.h>

enum { MAX_TOKENS = 1000, MAX_LABEL = 200 };

#define DIGEST_CELL(secret) \
    {.bytes = SHA256((const unsigned char *)(secret), strlen(secret), \
                     (unsigned char[SHA256_DIGEST_LENGTH]){0}), \
     .size = SHA256_DIGEST_LENGTH}

int64_t token_issue(struct database *database, const struct caller *issuer, const char *label,
                    int64_t expiry, char secret[RANDOM_TOKEN_SIZE], struct error *err)
{
    int64_t id = -1;

    if (issuer->by_token)
        return error_set(err, "a token cannot issue another");
    if (strlen(label) > MAX_LABEL)
        return error_set(err, "a label has at most %d bytes", MAX_LABEL);
    random_token(secret);

    int count = database_run(database, "DELETE FROM token WHERE expiry <= ?",
                             CELLS(INTEGER_CELL(timestamp_now())), err) < 0
                    ? -1
                    : token_list(database, issuer, NULL, NULL, err);
    if (count >= MAX_TOKENS)
        return error_set(err, "one user has at most %d tokens", MAX_TOKENS);
    return count < 0 || database_query(database,
                                       "INSERT INTO token (digest, subject, label, expiry) VALUES "
                                       "(?, ?, ?, ?) RETURNING id",
                                       CELLS(DIGEST_CELL(secret), TEXT_CELL(issuer->subject),
                                             TEXT_CELL(label), INTEGER_CELL(expiry)),
                                       database_take_integer, &id, err) < 0
               ? -1
               : id;
}

int token_list(struct database *database, const struct caller *issuer, database_visitor *visit,
               void *context, struct error *err)
{
    return database_query(
        database,
        "SELECT id, label, expiry FROM token WHERE subject = ? AND expiry > ? ORDER BY id",
        CELLS(TEXT_CELL(issuer->subject), INTEGER_CELL(timestamp_now())), visit, context, err);
}

int token_revoke(struct database *database, const struct caller *issuer, int64_t id,
                 struct error *err)
{
    int count =
        database_run(database, "DELETE FROM token WHERE subject = ? AND id = ? RETURNING id",
                     CELLS(TEXT_CELL(issuer->subject), INTEGER_CELL(id)), err);

    return count ? count : error_set(err, "%s has no token %lld", issuer->subject, (long long)id);
}

static int take_subject(void *context, const struct cell *row, struct error *err)
{
    struct caller **caller = context;

    return (*caller = caller_create(row[0].value.text, err)) ? 0 : -1;
}

struct caller *token_identify(struct database *database, const char *secret, struct error *err)
{
    struct caller *caller = NULL;

    if (database_query(database, "SELECT subject FROM token WHERE digest = ? AND expiry > ?",
                       CELLS(DIGEST_CELL(secret), INTEGER_CELL(timestamp_now())), take_subject,
                       &caller, err) == 0)
        error_set(err, "the token is unknown, expired or revoked");
    if (caller)
        caller->by_token = true;
    return caller;
}
