#include "grid/space/shelves.h"

#include "common/base/number.h"
#include "common/base/random.h"

#include <xxhash.h>

#define BYTES_CELL(fields) {.bytes = (fields).at, .size = (fields).size}
/* What a tuple takes besides its fields. */
#define OVERHEAD 100
/* No client tries again for so long. */
#define REMEMBERED_MS (INT64_C(24) * 60 * 60 * 1000)

/* A tuple is free if `until` is 0. It keeps the secret of its last lease, so that a worker who is
 * late can still finish unless another has taken it. */
static const struct database_layout layout = {
    1,
    "CREATE TABLE part (number INTEGER, name TEXT);"
    "CREATE TABLE tuple (number INTEGER PRIMARY KEY, key1 INTEGER, key2 INTEGER, until INTEGER,"
    "    secret INTEGER, holder INTEGER, space TEXT, fields BLOB);"
    "CREATE INDEX by_one_field ON tuple (key1) WHERE until = 0;"
    "CREATE INDEX by_two_fields ON tuple (key2) WHERE until = 0;"
    "CREATE INDEX leased ON tuple (until) WHERE until > 0;"
    "CREATE TABLE answer (client INTEGER PRIMARY KEY, request INTEGER, time INTEGER, payload BLOB);",
    /* A commit changes a few bytes in each of several pages, and no other process opens the file.
     */
    "PRAGMA page_size = 1024; PRAGMA wal_autocheckpoint = 4000; PRAGMA locking_mode = EXCLUSIVE",
};

static int take_totals(void *context, const struct cell *row, struct error *)
{
    struct shelves *self = context;

    self->tuples = row[0].value.integer;
    self->size = row[1].value.integer + OVERHEAD * self->tuples;
    return 0;
}

static int count(struct shelves *self, struct error *err)
{
    return database_query(self->database,
                          "SELECT count(*), coalesce(sum(length(fields)), 0) FROM tuple", NULL,
                          take_totals, self, err);
}

int shelves_open(struct shelves *shelves, const char *path, const char *name, int64_t quota,
                 struct error *err)
{
    *shelves = (struct shelves){database_open(path, layout, err), .quota = quota};
    if (!shelves->database ||
        database_run(shelves->database,
                     "INSERT INTO part SELECT ?, ? WHERE NOT EXISTS (SELECT 1 FROM part)",
                     CELLS(INTEGER_CELL(random_positive()), TEXT_CELL(name)), err) < 0 ||
        database_query(shelves->database, "SELECT number FROM part WHERE name = ?",
                       CELLS(TEXT_CELL(name)), database_take_integer, &shelves->part, err) < 0)
        return -1;
    return shelves->part ? MIN(count(shelves, err), 0)
                         : error_set(err, "%s holds another space", path);
}

void shelves_close(struct shelves *shelves)
{
    database_close(shelves->database);
}

/* Returns the number of rows, which is 0 after a failure. */
static int query(struct shelves *self, const char *sql, const struct cell *parameters,
                 database_visitor *visit, void *context)
{
    if (!self->is_changing)
        self->has_failed = database_begin(self->database, &self->failure) < 0;
    self->is_changing = true;

    int rows = self->has_failed ? -1
                                : database_query(self->database, sql, parameters, visit, context,
                                                 &self->failure);
    self->has_failed = rows < 0;
    return MAX(rows, 0);
}

static int run(struct shelves *self, const char *sql, const struct cell *parameters)
{
    return query(self, sql, parameters, NULL, NULL);
}

static void put(struct shelves *self, const char *space, struct fields tuple)
{
    run(self, "INSERT INTO tuple VALUES (NULL, ?, ?, 0, 0, 0, ?, ?)",
        CELLS(INTEGER_CELL(tuple_key(space, tuple, 1)), INTEGER_CELL(tuple_key(space, tuple, 2)),
              TEXT_CELL(space), BYTES_CELL(tuple)));
    self->tuples++;
    self->size += OVERHEAD + (int64_t)tuple.size;
}

static void remove_tuple(struct shelves *self, int64_t number, int64_t size)
{
    run(self, "DELETE FROM tuple WHERE number = ?", CELLS(INTEGER_CELL(number)));
    self->tuples--;
    self->size -= OVERHEAD + size;
}

struct search {
    struct fields pattern;
    int64_t number, size, secret;
    struct buffer *answer;
};

/* Failing is how a visitor stops the search. */
static int try_tuple(void *context, const struct cell *row, struct error *)
{
    struct search *search = context;
    struct fields tuple = {row[1].bytes, row[1].size};

    if (!tuple_matches(search->pattern, tuple))
        return 0;
    search->number = row[0].value.integer;
    search->size = (int64_t)tuple.size;
    fields_append(search->answer, "iib", search->number, search->secret, tuple);
    return -1;
}

static bool find(struct shelves *self, const char *space, struct search *search)
{
    int64_t key1 = tuple_key(space, search->pattern, 1),
            key2 = tuple_key(space, search->pattern, 2);

#define FREE_TUPLES(more) \
    "SELECT number, fields FROM tuple WHERE until = 0 AND space = ?1 " more " ORDER BY number"
    query(self,
          key2   ? FREE_TUPLES("AND key2 = ?2")
          : key1 ? FREE_TUPLES("AND key1 = ?2")
                 : FREE_TUPLES(""),
          CELLS(TEXT_CELL(space), INTEGER_CELL(key2 ? key2 : key1)), try_tuple, search);
    self->has_failed &= !search->number;
    return search->number;
}

static void lease(struct shelves *self, int64_t number, int64_t until, int64_t secret,
                  int64_t holder)
{
    run(self, "UPDATE tuple SET until = ?, secret = ?, holder = ? WHERE number = ?",
        CELLS(INTEGER_CELL(until), INTEGER_CELL(secret), INTEGER_CELL(holder),
              INTEGER_CELL(number)));
}

static bool take(struct shelves *self, struct asker asker, const struct space_request *request,
                 struct buffer *answer)
{
    bool leases = request->lease_ms != RGMAGRID_FOR_EVER;
    struct search search = {request->fields, .answer = answer,
                            .secret = leases ? random_positive() : 0};

    if (!find(self, asker.space, &search))
        return false;
    if (leases)
        lease(self, search.number, asker.now + request->lease_ms, search.secret, asker.holder);
    else
        remove_tuple(self, search.number, search.size);
    return true;
}

static bool settle(struct shelves *self, struct asker asker, enum packet_type type,
                   const struct space_request *request)
{
    int64_t size = 0;

    if (!request->secret ||
        !query(self,
               "SELECT length(fields) FROM tuple WHERE number = ? AND secret = ? AND space = ?",
               CELLS(INTEGER_CELL(request->tuple), INTEGER_CELL(request->secret),
                     TEXT_CELL(asker.space)),
               database_take_integer, &size))
        return false;
    if (type == PACKET_FINISH)
        remove_tuple(self, request->tuple, size);
    else if (type == PACKET_RENEW)
        lease(self, request->tuple, asker.now + request->lease_ms, request->secret, asker.holder);
    else
        lease(self, request->tuple, 0, 0, 0);
    if (type == PACKET_FINISH && request->fields.size)
        put(self, asker.space, request->fields);
    return true;
}

/* Nobody can pose as another's client. */
static struct cell client_cell(const char *subject, int64_t client)
{
    return (struct cell)INTEGER_CELL(XXH64(subject, strlen(subject), (uint64_t)client));
}

static int recall(void *answer, const struct cell *row, struct error *)
{
    buffer_append(answer, row[0].bytes, row[0].size);
    return 0;
}

int shelves_apply(struct shelves *shelves, struct asker asker, enum packet_type type,
                  const struct space_request *request, struct buffer *answer, struct error *err)
{
    struct cell client = client_cell(asker.subject, request->client);

    if (type == PACKET_READ)
        return find(shelves, asker.space, &(struct search){request->fields, .answer = answer});
    if (query(shelves, "SELECT payload FROM answer WHERE client = ? AND request = ?",
              CELLS(client, INTEGER_CELL(request->number)), recall, answer))
        return 1;
    /* A result may pass the quota a little, or a full space could never be worked off. */
    if ((type == PACKET_PUT || type == PACKET_FINISH) && request->fields.size &&
        shelves->size + (int64_t)request->fields.size >
            shelves->quota + (type == PACKET_FINISH ? shelves->quota / 4 : 0))
        return error_set(err, "the space has reached its quota of %lld MB",
                         (long long)(shelves->quota >> 20));
    if (type == PACKET_PUT)
        put(shelves, asker.space, request->fields);
    else if (type == PACKET_TAKE ? !take(shelves, asker, request, answer)
                                 : !settle(shelves, asker, type, request))
        return 0;
    if (type != PACKET_TAKE)
        fields_append(answer, "iib", INT64_C(0), INT64_C(0), (struct fields){});
    if (answer->failed && !shelves->has_failed)
        shelves->has_failed = error_no_memory(&shelves->failure);
    run(shelves,
        "INSERT INTO answer VALUES (?1, ?2, ?3, ?4) "
        "ON CONFLICT DO UPDATE SET request = ?2, time = ?3, payload = ?4",
        CELLS(client, INTEGER_CELL(request->number), INTEGER_CELL(asker.now),
              {.bytes = answer->data, .size = answer->size}));
    return 1;
}

void shelves_forget(struct shelves *shelves, const char *subject, int64_t client)
{
    run(shelves, "DELETE FROM answer WHERE client = ?", CELLS(client_cell(subject, client)));
}

bool shelves_expire(struct shelves *shelves, int64_t now)
{
    run(shelves, "DELETE FROM answer WHERE time < ?", CELLS(INTEGER_CELL(now - REMEMBERED_MS)));
    return run(shelves, "UPDATE tuple SET until = 0 WHERE until > 0 AND until <= ? RETURNING 1",
               CELLS(INTEGER_CELL(now)));
}

bool shelves_end_leases(struct shelves *shelves, int64_t holder)
{
    return run(shelves, "UPDATE tuple SET until = 0 WHERE until > 0 AND holder = ? RETURNING 1",
               CELLS(INTEGER_CELL(holder)));
}

int shelves_commit(struct shelves *shelves, struct error *err)
{
    if (!shelves->is_changing)
        return 0;
    shelves->is_changing = false;
    if (database_end(shelves->database, -shelves->has_failed, &shelves->failure) == 0)
        return 0;
    count(shelves, err);
    *err = shelves->failure;
    return -1;
}

int64_t shelves_count_leased(struct shelves *shelves)
{
    int64_t leased = 0;

    database_query(shelves->database, "SELECT count(*) FROM tuple WHERE until > 0", NULL,
                   database_take_integer, &leased, &(struct error){});
    return leased;
}

int shelves_list(struct shelves *shelves, database_visitor *visit, void *context, struct error *err)
{
    return database_query(shelves->database,
                          "SELECT number, space, until, iif(length(fields) <= 2000, fields, NULL) "
                          "FROM tuple ORDER BY number LIMIT 1000",
                          NULL, visit, context, err);
}
