#include "consumer/static_query.h"

#include "common/base/clock.h"
#include "common/base/number.h"
#include "common/base/spawn.h"
#include "common/base/tab.h"
#include "common/db/filter.h"
#include "common/sql/quote.h"
#include "common/sql/select.h"
#include "common/sql/where.h"
#include "consumer/access.h"
#include "consumer/handler_reply.h"
#include "consumer/peer_answers.h"
#include "schema/rules.h"

#include <ctype.h>
#include <pthread.h>

enum { ROWS_PER_CHUNK = 50, MAX_WAITING_CHUNKS = 1000 };
#define MAX_CHUNK_SIZE (16 * MIB)

/* The talk with one handler. */
struct talk {
    struct static_query *query;
    struct handler_address address;
    struct condition *predicate, *allowed; /* what the producer promised, and may publish */
    pthread_t thread;
    bool started;
};

struct delivery {
    struct talk *talk;
    struct handler_chunk chunk;
    struct list link;
};

struct static_query {
    struct answer answer;
    struct mediator *mediator;
    struct tls_host *tls;
    struct scan scan;
    struct access access;
    struct buffer request;
    ARRAY(struct talk) talks;
    struct error *err; /* while the talks are being set up */
    bool failed;
    atomic_bool cancelled;
    pthread_mutex_t lock; /* guards what follows */
    pthread_cond_t changed;
    struct list deliveries;
    size_t waiting, talking;
    bool lost_chunk;
};

static bool must_stop(void *context)
{
    struct static_query *self = context;

    return self->cancelled || clock_monotonic() >= self->mediator->stop_time;
}

/* A handler waits while the client is far behind. */
static void hand_over(struct talk *talk, struct handler_chunk chunk)
{
    struct static_query *self = talk->query;
    struct delivery *delivery = malloc(sizeof *delivery);

    pthread_mutex_lock(&self->lock);
    while (self->waiting >= MAX_WAITING_CHUNKS && !self->cancelled)
        pthread_cond_wait(&self->changed, &self->lock);
    if (delivery) {
        *delivery = (struct delivery){talk, chunk, {0}};
        list_append(&self->deliveries, &delivery->link);
        self->waiting++;
    } else {
        frame_release(chunk.rows);
        self->lost_chunk = true;
    }
    self->talking -= chunk.last;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->changed);
}

/* Returns 1 with the next chunk, and takes it out of `in`; 0 if none is whole yet; or -1. */
static int cut_chunk(struct buffer *in, const struct scan *scan, struct handler_chunk *chunk,
                     struct error *err)
{
    const char *text = buffer_text(in), *start = text + strspn(text, " \t\r\n"),
               *end = strstr(start, HANDLER_CHUNK_END);

    if (!end)
        return in->size > MAX_CHUNK_SIZE
                   ? error_set(err, "a chunk is larger than %zu MB", MAX_CHUNK_SIZE / MIB)
                   : buffer_check(in, err);
    end += strlen(HANDLER_CHUNK_END);
    if (handler_reply_parse(start, (size_t)(end - start), scan, chunk, err) < 0)
        return -1;
    in->size -= (size_t)(end - text);
    memmove(in->data, end, in->size);
    return 1;
}

static int converse(struct talk *talk, struct tls_stream *stream, struct error *err)
{
    struct handler_chunk chunk = {0};
    struct buffer in = {0};
    int status = tls_write(stream, &talk->query->request, err);

    while (status >= 0 && !chunk.last) {
        if ((status = cut_chunk(&in, &talk->query->scan, &chunk, err)) > 0)
            hand_over(talk, chunk);
        else if (status == 0)
            status = tls_read(stream, &in, err);
    }
    buffer_free(&in);
    return status;
}

static void *run(void *context)
{
    struct talk *talk = context;
    struct handler_chunk failure = {.last = true};
    struct tls_stream *stream =
        tls_connect(talk->query->tls, talk->address.host, talk->address.port, must_stop,
                    talk->query, &failure.warning);

    if (!stream || converse(talk, stream, &failure.warning) < 0) {
        error_add_context(&failure.warning, "Results are incomplete: the handler at %s port %d",
                          talk->address.host, talk->address.port);
        hand_over(talk, failure);
    }
    tls_close(stream);
    return NULL;
}

static bool can_judge(const struct scan *scan, const struct table *base,
                      const struct condition *condition)
{
    for (size_t column = 0; column < base->columns.count; column++) {
        bool selected = false;

        for (size_t i = 0; i < scan->outputs.count; i++)
            selected |= !strcmp(scan->table->columns.items[scan->outputs.items[i]].name,
                                base->columns.items[column].name);
        if (!selected && condition_uses(condition, column))
            return false;
    }
    return true;
}

/* Narrows *rows, which may become NULL. A rule that needs a column which the query did not select
 * admits no row. */
static int enforce(struct static_query *self, const struct condition *condition,
                   struct frame **rows, const char *warning, struct error *err)
{
    struct sieve sieve = {.table = &self->access.relation->base->table, .where = condition};
    struct frame *passed = NULL;
    int status = *rows && can_judge(&self->scan, sieve.table, condition)
                     ? sieve_frame(&sieve, *rows, &passed, err)
                     : 0;

    if (*rows && (!passed || passed->rows < (*rows)->rows))
        mediator_warn(self->mediator, warning);
    sieve_free(&sieve);
    frame_release(*rows);
    *rows = passed;
    return status;
}

static int deliver(struct static_query *self, struct delivery *delivery, frame_list *out,
                   struct error *err)
{
    const struct talk *talk = delivery->talk;
    struct frame **rows = &delivery->chunk.rows;
    bool checks_predicate =
        can_judge(&self->scan, &self->access.relation->base->table, talk->predicate);

    if (*delivery->chunk.warning.message)
        mediator_warn(self->mediator, delivery->chunk.warning.message);
    if ((checks_predicate &&
         enforce(self, talk->predicate, rows,
                 "Some tuples omitted. They do not meet the producer's predicate", err) < 0) ||
        enforce(self, talk->allowed, rows,
                "Some tuples omitted. No rule lets the producer publish them, going by the columns "
                "selected",
                err) < 0 ||
        enforce(self, self->access.where, rows,
                "Some tuples omitted. No rule lets you read them, going by the columns selected",
                err) < 0)
        return -1;
    return *rows ? scan_frame(&self->scan, *rows, out, err) : 0;
}

static struct delivery *take_delivery(struct static_query *self, int64_t deadline)
{
    struct timespec until = clock_timespec(deadline);
    struct delivery *delivery = NULL;

    pthread_mutex_lock(&self->lock);
    while (!self->waiting && self->talking &&
           pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    if (self->waiting) {
        delivery = LIST_MEMBER(self->deliveries.next, struct delivery, link);
        list_remove_first(&self->deliveries);
        self->waiting--;
    }
    self->answer.ended = !self->waiting && !self->talking;
    if (self->lost_chunk)
        mediator_warn(self->mediator, "Some tuples omitted. The server ran out of memory");
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->changed);
    return delivery;
}

static void free_delivery(struct delivery *delivery)
{
    frame_release(delivery->chunk.rows);
    free(delivery);
}

static int read_rows(struct answer *answer, int64_t deadline, frame_list *out, struct error *err)
{
    struct delivery *delivery = take_delivery((struct static_query *)answer, deadline);

    if (!delivery)
        return 0;

    int status = deliver((struct static_query *)answer, delivery, out, err);
    free_delivery(delivery);
    return status < 0 ? -1 : !answer->ended;
}

static void interrupt(struct answer *answer)
{
    struct static_query *self = (struct static_query *)answer;

    pthread_mutex_lock(&self->lock);
    self->cancelled = true;
    pthread_mutex_unlock(&self->lock);
    pthread_cond_broadcast(&self->changed);
}

static void free_answer(struct answer *answer)
{
    struct static_query *self = (struct static_query *)answer;

    interrupt(answer);
    for (struct talk *talk = self->talks.items;
         talk && talk < self->talks.items + self->talks.count; talk++) {
        if (talk->started)
            pthread_join(talk->thread, NULL);
        condition_free(talk->predicate);
        condition_free(talk->allowed);
    }
    LIST_EACH (struct delivery, delivery, &self->deliveries, link)
        free_delivery(delivery);
    free(self->talks.items);
    scan_free(&self->scan);
    access_free(&self->access);
    buffer_free(&self->request);
    free(self);
}

static void add_talk(void *context, const struct registration *registration)
{
    struct static_query *self = context;
    const struct relation *base = self->access.relation->base;

    if (self->failed || !mediator_chooses(self->mediator, registration))
        return;
    if ((self->failed = !ARRAY_PUSH(
             self->talks, (struct talk){self, .address = registration->producer->handler}))) {
        error_no_memory(self->err);
        return;
    }

    struct talk *talk = &self->talks.items[self->talks.count - 1];
    self->failed = sql_parse_where(token_at(registration->predicate), &base->table,
                                   &talk->predicate, self->err) < 0 ||
                   rules_condition(base->rules, &base->table, registration->producer->owner, 'W',
                                   &talk->allowed, self->err) < 0;
}

/* Handlers know only the table, in upper case, and read one line. */
static int write_request(struct static_query *self, struct error *err)
{
    const struct scan *scan = &self->scan;
    struct buffer *out = &self->request;

    for (size_t i = 0; i < scan->outputs.count; i++) {
        buffer_append_text(out, i ? ", " : "SELECT ");
        sql_append_name(out, scan->table->columns.items[scan->outputs.items[i]].name);
    }
    buffer_append_text(out, " FROM ");
    for (const char *at = self->access.relation->base->table.full_name; *at; at++)
        buffer_append_byte(out, toupper((unsigned char)*at));
    if (scan->where) {
        buffer_append_text(out, " WHERE ");
        sql_append_condition(out, scan->table, scan->where);
    }
    if (strpbrk(buffer_text(out), "\r\n"))
        return error_set(err, "a static query cannot have a line end in a string");
    buffer_printf(out, ";%d\n", ROWS_PER_CHUNK);
    return buffer_check(out, err);
}

/* The filter finds what is wrong with a statement, and describes a right one. */
static int plan(struct static_query *self, const char *sql, struct error *err)
{
    struct mediator *mediator = self->mediator;
    struct filter *filter = filter_open(sql, &mediator->catalog, err);
    int status = filter ? mediator_describe(mediator, filter_query(filter), err)
                        : error_prefix(err, "a static query has the limits of a continuous one");

    filter_close(filter);
    if (status < 0)
        return -1;
    if (!sql_plan_scan(sql, &mediator->catalog, &self->scan))
        return error_set(err,
                         "a static query may only select columns, and compare them with literals");
    return access_open(&self->access, relation_of(self->scan.table), &mediator->terms, "",
                       INT64_MIN, err) < 0
               ? -1
               : write_request(self, err);
}

static int start(struct static_query *self, const char *sql, struct error *err)
{
    if (plan(self, sql, err) < 0)
        return -1;
    mediator_survey(self->mediator, self->access.relation, self->scan.where);
    registry_find(self->mediator->registry,
                  &(struct interest){self->access.relation, self->scan.where, add_talk, self, {0}});
    /* The handler applies the condition, whose columns it need not send. */
    condition_free(self->scan.where);
    self->scan.where = NULL;
    if (tab_charge(tab_at_work, GOOD_THREADS, self->talks.count, err) < 0)
        return -1;
    self->talking = self->talks.count;
    for (size_t i = 0; !self->failed && i < self->talks.count; i++) {
        struct talk *talk = &self->talks.items[i];

        if (!(talk->started = spawn_thread(&talk->thread, run, talk, err) == 0))
            return -1;
    }
    return -self->failed;
}

struct answer *static_query_open(struct mediator *mediator, struct tls_host *tls, const char *sql,
                                 struct error *err)
{
    struct static_query *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct static_query){{read_rows, interrupt, free_answer, false},
                                  mediator,
                                  tls,
                                  .err = err,
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .changed = PTHREAD_COND_INITIALIZER};
    list_init(&self->deliveries);
    if (start(self, sql, err) == 0)
        return mediator_has_peers(mediator)
                   ? static_union_open(mediator, &self->answer, sql, &self->access, err)
                   : &self->answer;
    free_answer(&self->answer);
    return NULL;
}
