#include "grm/link/uplink.h"

#include "common/base/number.h"

/* An address that leads nowhere is often not refused, but never answered. */
#define FIRST_PATIENCE (300 * MILLISECOND)

static int try_address(struct uplink *uplink, size_t url, int64_t patience, struct error *err)
{
    const struct site *site = ticket_site(uplink->ticket, url, err);

    buffer_clear(&uplink->predicate);
    if (!site || job_append_predicate(&uplink->predicate, site, uplink->ticket->job, NULL, patience,
                                      err) < 0)
        return -1;
    if (job_publisher_open(&uplink->publisher, site, uplink->predicate.data, uplink->first,
                           uplink->last, err) == 0) {
        uplink->site = site;
        return 0;
    }
    publisher_free(&uplink->publisher);
    uplink->publisher = (struct publisher){0};
    return -1;
}

int uplink_connect(struct uplink *uplink, struct error *err)
{
    size_t count = uplink->ticket->urls.count;
    int64_t patience = count == 1
                           ? JOB_SERVER_PATIENCE
                           : MIN(FIRST_PATIENCE << MIN(uplink->failures, 8), JOB_SERVER_PATIENCE);

    error_temporary(err, "the server listens on no network");
    for (size_t url = 0; url < count; url++)
        if (try_address(uplink, url, patience, err) == 0)
            return 0;
    uplink->failures++;
    return -1;
}

static int ping(const struct uplink *uplink, struct reply *reply, struct clock_sample *sample,
                struct error *err)
{
    struct request request = {"RGMAService", "getTime", .patience = JOB_SERVER_PATIENCE};
    int64_t monotonic, epoch;

    if (request_send(&request, uplink->site, -1, reply, err) < 0)
        return -1;
    if (reply_rows(reply, 2, SIZE_MAX, err) != 1 ||
        !number_parse(reply->cells.items[0], 0, INT64_MAX / 2, &monotonic) ||
        !number_parse(reply->cells.items[1], INT64_MIN / 2, INT64_MAX / 2, &epoch))
        return error_set(err, "the server did not say what time it is");
    sample->error = (reply->answered - reply->asked + 1) / 2;
    sample->time = reply->asked + sample->error + uplink->epoch;
    sample->offset =
        monotonic + (uplink->ticket->epoch ? uplink->ticket->epoch : epoch) - sample->time;
    return 0;
}

int uplink_sample(const struct uplink *uplink, int trips, struct clock_sample *sample,
                  struct error *err)
{
    struct reply reply = {0};
    int status = 0;

    sample->error = INT64_MAX;
    for (struct clock_sample one; trips-- && (status = ping(uplink, &reply, &one, err)) == 0;)
        if (one.error < sample->error)
            *sample = one;
    reply_free(&reply);
    return status;
}

void uplink_free(struct uplink *uplink)
{
    publisher_free(&uplink->publisher);
    buffer_free(&uplink->predicate);
}
