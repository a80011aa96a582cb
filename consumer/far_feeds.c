#include "consumer/far_feeds.h"

#include "common/base/clock.h"

#define REVIEW_PERIOD (500 * MILLISECOND)

struct candidate {
    struct request request;
    struct far_feed *feed;
};

/* Each server is asked for the tables of those VDBs that it is a member of. */
static int survey(struct far_feeds *self, struct far_wish wish, struct map *candidates,
                  struct error *err)
{
    peer_list peers = {0};
    int status = federation_peers(self->mediator->federation, wish.relation, &peers, err);

    for (size_t i = 0; status == 0 && i < peers.count; i++) {
        const struct site *site = peers.items[i].site;
        struct far_feed *feed = map_obtain(&self->feeds, (void *)&site, sizeof site, sizeof *feed);
        struct candidate *candidate =
            feed && !feed->fetch
                ? map_obtain(candidates, (void *)&site, sizeof site, sizeof *candidate)
                : NULL;

        if (!feed || (!feed->fetch && !candidate)) {
            status = error_no_memory(err);
            break;
        }
        feed->site = site;
        feed->matters = (feed->is_listed && feed->matters) || peers.items[i].may_offer;
        feed->is_listed = true;
        if (candidate && !candidate->feed)
            *candidate = (struct candidate){fetch_request(self->mediator), feed};
        if (candidate)
            fetch_request_rows(&candidate->request, wish.relation, NULL, wish.where);
    }
    free(peers.items);
    return status;
}

/* A server that has left is still asked, since it will most likely be back with the same rows. */
int far_feeds_review(struct far_feeds *feeds, bool awaits, struct error *err)
{
    struct map candidates = {0};
    int status = 0;

    if (!mediator_has_peers(feeds->mediator) || clock_monotonic() < feeds->next_review)
        return 0;
    feeds->next_review = clock_monotonic() + REVIEW_PERIOD;
    MAP_EACH (struct far_feed, feed, &feeds->feeds)
        feed->is_listed = false;
    for (size_t i = 0; status == 0 && i < feeds->wishes.count; i++)
        status = survey(feeds, feeds->wishes.items[i], &candidates, err);
    MAP_EACH (struct candidate, candidate, &candidates) {
        struct far_feed *feed = candidate->feed;

        if (status == 0 && !inbox_reserve(feeds->inbox))
            status = error_no_memory(err);
        if (status == 0 && !(feed->fetch = fetch_start(feed->site, &candidate->request, true,
                                                       feeds->inbox, feed, err)))
            status = -1;
        request_free(&candidate->request);
    }
    MAP_EACH (struct candidate, candidate, &candidates)
        if (awaits && candidate->feed->fetch)
            fetch_await_start(candidate->feed->fetch);
    map_free(&candidates);
    return status;
}

struct far_feed *far_feeds_own(struct far_feeds *feeds, void *token)
{
    MAP_EACH (struct far_feed, feed, &feeds->feeds)
        if (feed == token)
            return feed;
    return NULL;
}

void far_feeds_free(struct far_feeds *feeds)
{
    MAP_EACH (struct far_feed, feed, &feeds->feeds)
        fetch_stop(feed->fetch);
    map_free(&feeds->feeds);
    free(feeds->wishes.items);
}
