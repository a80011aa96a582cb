#include "server/reply.h"

#include "common/base/clock.h"

enum { PRODUCER_CELLS = 9 };

struct listing {
    struct tuples tuples;
    const char *servlet_url;
};

static void list_producer(void *context, const struct registration *registration)
{
    struct listing *listing = context;
    struct tuples *tuples = &listing->tuples;

    tuples_add_text(tuples, listing->servlet_url);
    tuples_add_number(tuples, registration->producer);
    tuples_add_boolean(tuples, false); /* secondary */
    tuples_add_boolean(tuples, true);  /* continuous */
    tuples_add_boolean(tuples, false); /* static */
    tuples_add_boolean(tuples, registration->history);
    tuples_add_boolean(tuples, registration->latest);
    tuples_add_text(tuples, registration->predicate);
    tuples_add_number(tuples, registration->history_retention / SECOND);
}

static int get_all_producers_for_table(struct call *call)
{
    struct listing listing = {0};
    struct interest interest = {
        .table = call_table(call), .visit = list_producer, .context = &listing};
    struct buffer url = {0};

    if (!interest.table)
        return -1;
    buffer_printf(&url, "%s/PrimaryProducerServlet", call->services->url);
    listing.servlet_url = buffer_text(&url);
    registry_find(call->services->registry, &interest);
    listing.tuples.cells.failed |= url.failed;
    buffer_free(&url);
    return reply_tuples(call, &listing.tuples, PRODUCER_CELLS);
}

const struct operation registry_operations[] = {
    {"getAllProducersForTable", get_all_producers_for_table},
    {0},
};
