#include "grm/link/courier.h"

#include "common/base/log.h"
#include "common/base/random.h"
#include "common/base/spawn.h"
#include "grm/link/sender.h"

#include <sys/eventfd.h>
#include <unistd.h>

/* A process waits 2 s for its last events to leave the host, so the spool must begin sooner. */
#define SPOOL_PATIENCE SECOND
#define QUEUE_SIZE (4 * MIB)
#define SAMPLE_PATIENCE (100 * MILLISECOND)

/* Monitors do not know of each other, so each draws a number. It leaves room for its processes, and
 * a browser holds it exactly. The one that every private run has gets the small numbers. */
static int64_t draw_number(const struct ticket *ticket, enum grm_table last)
{
    return ticket->is_home && ticket->is_private && last >= TABLE_Event
               ? 0
               : (int64_t)(random_number() >> 24 | 1) << 12;
}

static void courier_free(struct courier *courier)
{
    for (size_t i = 0; i < COUNT_OF(courier->builders); i++)
        builder_free(&courier->builders[i]);
    uplink_free(&courier->uplink);
    frame_list_free(&courier->queue);
    spool_close(&courier->spool, false);
    buffer_free(&courier->scratch);
    close(courier->bell);
    free(courier);
}

struct courier *courier_start(const struct ticket *ticket, enum grm_table first,
                              enum grm_table last, struct error *err)
{
    struct courier *courier = malloc(sizeof *courier);
    int64_t epoch = ticket->is_home && ticket->epoch ? ticket->epoch : clock_epoch();
    int status = 0;

    if (!courier) {
        error_no_memory(err);
        return NULL;
    }
    *courier = (struct courier){ticket,
                                draw_number(ticket, last),
                                epoch,
                                eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
                                .origin = random_number() | 1,
                                .uplink = {ticket, first, last, .epoch = epoch},
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .changed = PTHREAD_COND_INITIALIZER,
                                .waiting_since = clock_monotonic(),
                                .wants_sample = true};
    for (enum grm_table table = first; status == 0 && table <= last; table++)
        status = builder_add_table(&courier->builders[table], grm_table(table), false, err);
    if (status == 0 && courier->bell < 0)
        status = error_system(err, "cannot make an eventfd");
    if (status == 0 && spawn_thread(&courier->thread, sender_run, courier, err) == 0)
        return courier;
    courier_free(courier);
    return NULL;
}

int courier_await_contact(struct courier *courier, int64_t patience, struct error *err)
{
    int64_t deadline = clock_monotonic() + patience;

    pthread_mutex_lock(&courier->lock);
    while (!courier->has_tried && clock_monotonic() < deadline)
        courier_wait(courier, deadline);

    int status = courier->is_connected ? 0 : error_temporary(err, "the server does not answer");
    if (status < 0 && courier->has_tried)
        *err = courier->failure;
    pthread_mutex_unlock(&courier->lock);
    return status;
}

/* Takes over `rows`, and passes on the failure of a NULL one. */
static struct frame *stamp(struct courier *courier, struct frame *rows, struct error *err)
{
    const struct frame_column *own = rows ? frame_find_column(rows, MONITOR_COLUMN) : NULL;
    struct buffer *out = &courier->scratch;

    if (!rows)
        return NULL;
    frame_begin(out, rows->label, rows->rows, rows->column_count + (own ? 1 : 2), rows->patterns);
    encode_constant(out, rows->rows, rows->columns->name, value_text(courier->ticket->job));
    for (const struct frame_column *column = rows->columns + 1;
         column < rows->columns + rows->column_count; column++)
        if (column != own)
            frame_put_column(out, column->name, column);
    encode_constant(out, rows->rows, MONITOR_COLUMN, value_integer(courier->monitor));
    encode_constant(out, rows->rows, BATCH_COLUMN, value_integer(courier->sealed));
    frame_release(rows);
    return frame_end(out, err);
}

int courier_seal(struct courier *courier, enum grm_table table, enum compression compression,
                 struct error *err)
{
    struct builder *builder = &courier->builders[table];
    struct frame_label label = {grm_table(table)->full_name, courier->origin,
                                courier->sequences[table]};

    if (!builder->rows)
        return 0;
    courier->sequences[table] += builder->rows;

    struct frame *frame = stamp(courier, builder_finish(builder, label, compression, err), err);
    pthread_mutex_lock(&courier->lock);
    int status = frame_list_add(&courier->queue, frame, err);

    if (status == 0) {
        courier->queued_bytes += frame->size;
        courier->fresh_bytes += frame->size;
        courier->sealed++;
    }
    pthread_mutex_unlock(&courier->lock);
    return status;
}

/* The server's own host needs no round trip to know its clock. */
int courier_seal_clock(struct courier *courier, struct value row[Clock_COLUMNS], struct error *err)
{
    char host[HOST_NAME_MAX + 1] = "";

    pthread_mutex_lock(&courier->lock);
    bool is_exact = ticket_is_local(courier->ticket), has_sample = is_exact || courier->has_sample;
    struct clock_sample sample =
        is_exact ? (struct clock_sample){.time = courier_now(courier)} : courier->sample;

    courier->has_sample = false;
    pthread_mutex_unlock(&courier->lock);
    gethostname(host, HOST_NAME_MAX);
    row[Clock_Host] = value_text(host);
    if (has_sample) {
        row[Clock_SampleNs] = value_integer(sample.time);
        row[Clock_OffsetNs] = value_integer(sample.offset);
        row[Clock_ErrorNs] = value_integer(sample.error);
    }
    return builder_add_row(&courier->builders[TABLE_Clock], row, err) < 0
               ? -1
               : courier_seal(courier, TABLE_Clock, COMPRESSION_NONE, err);
}

void courier_sample_now(struct courier *courier)
{
    int64_t deadline = clock_monotonic() + SAMPLE_PATIENCE;

    pthread_mutex_lock(&courier->lock);
    if (!ticket_is_local(courier->ticket) && !courier->has_sample) {
        courier->wants_sample = true;
        pthread_cond_broadcast(&courier->changed);
    }
    while (courier->wants_sample && courier->is_connected && !courier->is_failing &&
           !ticket_is_local(courier->ticket) && clock_monotonic() < deadline)
        courier_wait(courier, deadline);
    pthread_mutex_unlock(&courier->lock);
}

/* Needs the lock. After a failure the frames stay in memory. */
static int spool_queue(struct courier *courier, bool is_shared, struct error *err)
{
    struct spool *spool = &courier->spool;
    bool was_shared = *spool->path;

    if (!spool->is_open ? spool_open(spool, courier->ticket, courier->monitor, is_shared, err) < 0
                        : is_shared && !was_shared &&
                              spool_share(spool, courier->ticket, courier->monitor, err) < 0)
        return -1;
    if (is_shared && !was_shared)
        log_line("spooling to %s: %s", courier->ticket->spool,
                 courier->is_failing ? courier->failure.message : "the server is slow");
    if (spool_add(spool, &courier->queue, err) < 0)
        return -1;
    frame_list_clear(&courier->queue);
    courier->queued_bytes = 0;
    courier->spooled = courier->sealed;
    return 0;
}

/* Needs the lock. A server on this host shares the job's cores, so a spool would not help it. */
static bool is_server_behind(const struct courier *courier)
{
    return courier->sent < courier->allowed &&
           (courier->is_failing || clock_monotonic() - courier->waiting_since >= SPOOL_PATIENCE ||
            (courier->queued_bytes >= QUEUE_SIZE && !ticket_is_local(courier->ticket)));
}

int64_t courier_dispatch(struct courier *courier, bool keep)
{
    pthread_mutex_lock(&courier->lock);
    if (courier->sent == courier->allowed && courier->is_connected)
        courier->waiting_since = clock_monotonic();
    courier->fresh_bytes = 0;
    if (!keep)
        courier->allowed = courier->sealed;

    bool is_behind = is_server_behind(courier);
    if (is_behind || (courier->queue.count && (keep || courier->spool.is_open)))
        spool_queue(courier, is_behind, &(struct error){0});
    pthread_cond_broadcast(&courier->changed);
    pthread_mutex_unlock(&courier->lock);
    return courier->sealed;
}

bool courier_has_delivered(struct courier *courier, int64_t count)
{
    pthread_mutex_lock(&courier->lock);
    bool has = courier->sent >= count || (*courier->spool.path && courier->spooled >= count);

    courier->wants_bell |= !has;
    pthread_mutex_unlock(&courier->lock);
    return has;
}

bool courier_is_full(struct courier *courier)
{
    pthread_mutex_lock(&courier->lock);
    bool is_full = courier->queued_bytes >= QUEUE_SIZE;

    courier->wants_bell |= is_full;
    pthread_mutex_unlock(&courier->lock);
    return is_full;
}

int64_t courier_progress(struct courier *courier)
{
    pthread_mutex_lock(&courier->lock);
    int64_t sent = courier->sent;

    pthread_mutex_unlock(&courier->lock);
    return sent;
}

/* A thread that is stuck in a call keeps the courier; the process is about to end. */
int courier_finish(struct courier *courier, struct error *err)
{
    courier_dispatch(courier, false);
    pthread_mutex_lock(&courier->lock);
    courier->is_closing = true;
    pthread_cond_broadcast(&courier->changed);
    for (int64_t since = clock_monotonic(), deadline;
         !courier->has_closed &&
         clock_monotonic() <
             (deadline = MAX(since, courier->waiting_since) +
                         (courier->ticket->spool ? SPOOL_PATIENCE : JOB_SERVER_PATIENCE));)
        courier_wait(courier, deadline);

    bool has_closed = courier->has_closed;
    int status = courier->sent < courier->sealed ? spool_queue(courier, true, err) : 0;
    if (status < 0 && courier->is_failing)
        error_add_context(err, "%s", courier->failure.message);
    pthread_mutex_unlock(&courier->lock);
    if (has_closed) {
        pthread_join(courier->thread, NULL);
        courier_free(courier);
    }
    return status;
}
