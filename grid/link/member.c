#include "grid/link/member.h"

#include "common/sql/quote.h"
#include "common/table/batch.h"
#include "librgma/subscriber.h"

#include <stdarg.h>
#include <unistd.h>

int member_join(struct member *member, const struct site *site, struct error *err)
{
    struct request request = {"RGMAService", "getSubject", .patience = SERVER_PATIENCE};
    struct reply reply = {};

    *member = (struct member){.site = site};
    gethostname(member->host, sizeof member->host - 1);
    if (site && request_send(&request, site, -1, &reply, err) == 0) {
        if (reply.cells.count != 1 || !reply.cells.items[0])
            error_set(err, "the server does not say who is calling");
        else if (!(member->subject = strdup(reply.cells.items[0])))
            error_no_memory(err);
    }
    reply_free(&reply);
    return member->subject ? 0 : -1;
}

static int visit_rows(struct frame *frame, row_visitor *visit, void *context, struct error *err)
{
    struct batch batch = {};
    int status = batch_load(&batch, frame, NULL, err) < 0 ? -1 : batch_decode_all(&batch, err);

    for (size_t i = 0; status == 0 && i < batch.rows; i++) {
        struct value row[MEMBER_MAX_COLUMNS] = {};

        for (size_t column = 0; column < batch.slots.count && column < COUNT_OF(row); column++)
            row[column] = batch_value(&batch, column, i);
        visit(context, row);
    }
    batch_free(&batch);
    return status;
}

int member_pop(struct subscriber *subscriber, int wait_ms, row_visitor *visit, void *context,
               struct error *err)
{
    frame_list frames = {};
    const char *warning = NULL;
    int status = subscriber_pop(subscriber, wait_ms, &frames, &warning, err);

    for (size_t i = 0; status == 0 && i < frames.count; i++)
        status = visit_rows(frames.items[i], visit, context, err);
    frame_list_free(&frames);
    if (status < 0 || !warning || !strcmp(warning, WARNING_NO_PRODUCERS))
        return status;
    error_temporary(err, "%s", warning);
    return 1;
}

static void fill_in(struct buffer *out, const char *sql, va_list texts)
{
    for (; *sql; sql++)
        if (*sql == '?')
            sql_append_quoted(out, '\'', va_arg(texts, const char *));
        else
            buffer_append_byte(out, *sql);
}

void member_spell(struct buffer *out, const char *sql, ...)
{
    va_list texts;

    va_start(texts, sql);
    fill_in(out, sql, texts);
    va_end(texts);
}

int member_subscribe(const struct member *member, struct subscriber *subscriber,
                     enum query_type type, struct buffer *sql, struct error *err)
{
    /* Looking back allows for servers whose clocks differ. */
    struct subscriber_query query = {
        type, (const char *[]){buffer_text(sql)}, 1, type == QUERY_CONTINUOUS ? 60 : 0,
        .patience = (type == QUERY_HISTORY ? 60 : 1) * SERVER_PATIENCE};
    int status = subscriber_open(subscriber, member->site, subscriber_creation(query), err);

    buffer_free(sql);
    return status;
}

int member_ask(const struct member *member, bool latest, row_visitor *visit, void *context,
               struct error *err, const char *sql, ...)
{
    struct subscriber subscriber = {};
    struct buffer text = {};
    va_list texts;

    va_start(texts, sql);
    fill_in(&text, sql, texts);
    va_end(texts);

    int status =
        member_subscribe(member, &subscriber, latest ? QUERY_LATEST : QUERY_HISTORY, &text, err);
    while (status >= 0 && !subscriber.ended)
        status |= member_pop(&subscriber, 0, visit, context, err);
    if (status >= 0)
        remote_end(&subscriber.remote, "close", &(struct error){});
    subscriber_free(&subscriber);
    return status;
}
