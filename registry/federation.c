#include "registry/federation.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/spawn.h"
#include "common/db/mirror.h"
#include "common/db/postgres.h"

#include <stdio.h>

#define HEARTBEAT_PERIOD SECOND
/* After PostgreSQL has been away, the others need so long to say what they have gained meanwhile.
 */
#define SETTLING_TIME (4 * SECOND)
#define WAKING_PERIOD (250 * MILLISECOND)

struct federation {
    struct federation_parts parts;
    pthread_t thread;
    atomic_bool stopping, is_away;
    _Atomic int64_t unsure_until;
    pthread_mutex_t lock;    /* held while it offers */
    _Atomic int64_t offered; /* the registry's version that the others know; or -1 */
};

static int note_outcome(struct federation *self, int status, const struct error *err)
{
    if (status < 0) {
        self->unsure_until = clock_monotonic() + SETTLING_TIME;
        self->offered = -1; /* a standby may lack what its primary had */
    }
    if (atomic_exchange(&self->is_away, status < 0) != (status < 0))
        log_at(status < 0 ? LOG_WARNING : LOG_INFO, "%s",
               status < 0 ? err->message : "PostgreSQL is back");
    return status;
}

static int write_offers(struct federation *self, struct error *err)
{
    struct database *shared = self->parts.shared;
    const struct tls_host *tls = self->parts.tls;
    const char *url = self->parts.credentials.url;
    offer_list offers = {0};
    bool failed =
        database_begin(shared, err) < 0 ||
        registry_offers(self->parts.registry, &offers, err) < 0 ||
        database_run(
            shared,
            "INSERT INTO server VALUES (?1, ?2, ?3, 0, now()) ON CONFLICT (url) DO UPDATE SET subject = ?2, certificate = ?3, absence = 0, seen = now()",
            CELLS(TEXT_CELL(url), TEXT_CELL(tls ? tls->subject.data : ""),
                  TEXT_CELL(tls ? tls->public_pem.data : "")),
            err) < 0 ||
        database_run(shared, "DELETE FROM offer WHERE server = ?", CELLS(TEXT_CELL(url)), err) < 0;

    for (size_t i = 0; !failed && i < offers.count; i++)
        failed = database_run(shared, "INSERT INTO offer VALUES (?, ?, ?)",
                              CELLS(TEXT_CELL(url), INTEGER_CELL(offers.items[i].table_id),
                                    INTEGER_CELL(offers.items[i].has_copies)),
                              err) < 0;
    free(offers.items);
    return database_end(shared, -failed, err);
}

static int offer_if_changed(struct federation *self, struct error *err)
{
    pthread_mutex_lock(&self->lock);
    int64_t version = registry_version(self->parts.registry);
    int status = self->stopping || version == self->offered ? 0 : write_offers(self, err);

    if (status == 0)
        self->offered = version;
    pthread_mutex_unlock(&self->lock);
    return status;
}

void federation_offer(struct federation *federation)
{
    struct error err;

    if (federation && !federation->is_away && offer_if_changed(federation, &err) < 0)
        note_outcome(federation, -1, &err);
}

void federation_catch_up(struct federation *federation)
{
    struct error err;

    if (!federation || federation->is_away)
        return;
    if (mirror_catch_up(federation->parts.shared, &err) < 0)
        note_outcome(federation, -1, &err);
    schema_refresh(federation->parts.schema);
}

/* A server's absence is 1 once it has fallen silent. It may then gain producers without a word, so
 * it is asked everything. At 2 it has gone, and is missed only for the tables that it offered. */
static int beat(struct federation *self, struct error *err)
{
    struct database *shared = self->parts.shared;
    int known = database_run(
        shared, "UPDATE server SET seen = now() WHERE url = ? AND absence = 0 RETURNING 1",
        CELLS(TEXT_CELL(self->parts.credentials.url)), err);

    if (known == 0)
        self->offered = -1;
    if (known < 0 || offer_if_changed(self, err) < 0)
        return -1;
    if (clock_monotonic() < self->unsure_until)
        return 0;
    return database_run(
        shared,
        "UPDATE server SET absence = absence + 1 WHERE absence < 2 AND seen < now() - "
        "CASE absence WHEN 0 THEN interval '4 s' ELSE interval '1 h' END",
        NULL, err);
}

static void *keep_in_touch(void *context)
{
    struct federation *self = context;
    struct error err;

    for (int64_t next_beat = 0; !self->stopping;) {
        int64_t now = clock_monotonic();

        if (now >= next_beat || self->is_away) {
            note_outcome(self, beat(self, &err), &err);
            next_beat = now + HEARTBEAT_PERIOD;
        }
        if (postgres_await_notice(self->parts.listener, WAKING_PERIOD))
            federation_catch_up(self);
        federation_offer(self);
        schema_refresh(self->parts.schema);
    }
    return NULL;
}

struct federation *federation_join(struct federation_parts parts, struct error *err)
{
    struct federation *self = malloc(sizeof *self);

    if (!self) {
        error_no_memory(err);
        return NULL;
    }
    *self = (struct federation){parts, .lock = PTHREAD_MUTEX_INITIALIZER, .offered = -1};
    if (offer_if_changed(self, err) == 0 &&
        spawn_thread(&self->thread, keep_in_touch, self, err) == 0)
        return self;
    free(self);
    return NULL;
}

void federation_leave(struct federation *federation)
{
    if (!federation)
        return;
    federation->stopping = true;
    pthread_join(federation->thread, NULL);
    if (!federation->is_away)
        database_run(federation->parts.shared, "UPDATE server SET absence = 2 WHERE url = ?",
                     CELLS(TEXT_CELL(federation->parts.credentials.url)), &(struct error){0});
}

void federation_destroy(struct federation *federation)
{
    free(federation);
}

struct search {
    struct federation *federation;
    json_t *hosts; /* of the VDB; with none, every server is a member */
    const char *subject;
    peer_list *peers;
};

static bool is_listed(const json_t *hosts, const char *url, const char *pem)
{
    if (!json_array_size(hosts))
        return true;

    X509 *certificate = tls_certificate_read(pem);
    long port = strtol(strrchr(url, ':') + 1, NULL, 10);
    bool is_found = false;

    for (size_t i = 0; certificate && !is_found && i < json_array_size(hosts); i++) {
        const json_t *host = json_array_get(hosts, i);

        is_found = json_integer_value(json_object_get(host, "port")) == port &&
                   tls_certificate_is_named(certificate, json_text_at(host, "name"));
    }
    X509_free(certificate);
    return is_found;
}

static int add_peer(void *context, const struct cell *row, struct error *err)
{
    struct search *search = context;
    struct site settings = search->federation->parts.credentials;
    bool is_unsure = row[3].value.integer == 1 || search->federation->is_away ||
                     clock_monotonic() < search->federation->unsure_until;

    settings.url = row[0].value.text;
    if ((search->subject && strcmp(search->subject, row[1].value.text) != 0) ||
        !is_listed(search->hosts, settings.url, row[2].value.text))
        return 0;

    struct peer peer = {site_make(settings, err), is_unsure || row[4].value.type,
                        is_unsure || row[4].value.integer};
    return !peer.site ? -1 : ARRAY_PUSH(*search->peers, peer) ? 0 : error_no_memory(err);
}

static int find(struct search search, const struct relation *relation, struct error *err)
{
    const struct federation_parts *parts = &search.federation->parts;

    search.hosts = schema_hosts_of(parts->schema, relation);

    int status = database_query(
        parts->shared,
        "SELECT url, subject, certificate, absence, has_copies FROM server LEFT JOIN offer "
        "ON server = url AND table_id = ? WHERE url <> ? AND (absence < 2 OR has_copies IS NOT NULL) "
        "ORDER BY url",
        CELLS(INTEGER_CELL(relation->definition->id), TEXT_CELL(parts->credentials.url)), add_peer,
        &search, err);
    json_decref(search.hosts);
    return MIN(status, 0);
}

int federation_peers(struct federation *federation, const struct relation *relation,
                     peer_list *peers, struct error *err)
{
    return federation ? find((struct search){federation, .peers = peers}, relation, err) : 0;
}

bool federation_admits(struct federation *federation, const struct relation *relation,
                       const struct caller *caller)
{
    peer_list peers = {0};

    if (federation && !caller->by_token && !caller->local)
        find((struct search){federation, NULL, caller->subject, &peers}, relation,
             &(struct error){0});
    free(peers.items);
    return peers.count;
}
