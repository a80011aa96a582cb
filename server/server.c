#include "server/server.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/db/postgres.h"
#include "common/web/listener.h"
#include "consumer/relay.h"
#include "producer/journal.h"
#include "schema/vdb_file.h"
#include "server/authentication.h"
#include "server/keeper.h"
#include "server/layout.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* Old clients put a whole batch in the request line, and none of them uses the Unix socket.
 * libmicrohttpd clears this much memory for every request. */
#define HTTPS_HEAD_SIZE MIB
#define LOCAL_HEAD_SIZE (192 * KIB)
#define PRIVATE_HEAD_SIZE (64 * KIB)

static bool is_this_server(const void *context, const char *host, int port)
{
    const struct server *server = context;

    return server->services.tls && port == server->port && tls_host_is_named(&server->tls, host);
}

static int load_vdbs(struct server *server, struct error *err)
{
    const char *folder = server->services.settings->vdb_folder;
    struct vdb_member member = {is_this_server, server};
    char installed[PATH_MAX];
    json_t *vdbs = json_array();

    server->vdb_files_seen = folder ? vdb_files_fingerprint(folder) : 0;

    bool failed = file_installed(installed, "share/rgma/vdb", err) < 0 ||
                  (folder && vdb_files_read(vdbs, folder, member, err) < 0) ||
                  vdb_files_read(vdbs, installed, member, err) < 0 ||
                  schema_set_vdbs(server->services.schema, vdbs, err) < 0;
    json_decref(vdbs);
    return -failed;
}

/* Named stores have a session of their own, since a COPY or an expiry may take long. */
static int open_databases(struct server *server, const char *path, struct error *err)
{
    struct services *services = &server->services;
    const struct server_settings *settings = services->settings;
    struct postgres_settings quick = {settings->postgres, 2 * SECOND, false};

    if (!(services->database = services->stores = server->own =
              database_open(path, sqlite_layout, err)))
        return -1;
    if (!settings->postgres)
        return 0;

    struct database *original = postgres_open(quick, postgres_layout, err);
    if (!(services->database = server->shared =
              mirror_open(original, original ? database_open(NULL, sqlite_layout, err) : NULL,
                          shared_tables, err)) ||
        !(server->listener =
              postgres_open((struct postgres_settings){settings->postgres, quick.patience, true},
                            postgres_layout, err)))
        return -1;
    if (settings->stores_in_postgres)
        services->stores = server->archives =
            postgres_open((struct postgres_settings){settings->postgres, 30 * SECOND, false},
                          postgres_layout, err);
    return services->stores ? 0 : -1;
}

static int join_federation(struct server *server, struct error *err)
{
    struct services *services = &server->services;
    const struct server_settings *settings = services->settings;

    if (!settings->postgres)
        return 0;
    services->federation = federation_join(
        (struct federation_parts){server->shared,
                                  server->listener,
                                  services->schema,
                                  services->registry,
                                  services->tls,
                                  {services->url, settings->certificate, settings->key,
                                   .ca_folder = settings->ca_folder}},
        err);
    return services->federation ? 0 : -1;
}

static int create_services(struct server *server, struct server_place place, struct error *err)
{
    struct services *services = &server->services;
    const struct server_settings *settings = services->settings;

    if (open_databases(server, place.database_path, err) < 0 ||
        !(services->schema = schema_create(services->database, err)) ||
        !(services->registry = registry_create(err)) || load_vdbs(server, err) < 0 ||
        join_federation(server, err) < 0 ||
        (server->archives &&
         !(server->journal = journal_open(server->own, server->archives, services->schema, err))))
        return -1;
    capacities_follow_disk(&server->rations, settings, place.database_path);
    server->producer_services =
        (struct producer_services){services->schema,
                                   services->registry,
                                   services->stores,
                                   relays_using(&server->producer_services),
                                   services->tls ? server->tls.name : server->host,
                                   services->url,
                                   services->federation,
                                   server->journal};
    services->producers =
        producers_create(server->producer_services, settings->limits, place.scratch_folder,
                         settings->termination_interval, err);
    if (services->producers)
        services->consumers =
            consumers_create(services->schema, services->registry, services->federation,
                             services->tls, settings->termination_interval, err);
    return services->consumers ? 0 : -1;
}

/* With HTTPS they act as the host's certificate, as those of R-GMA 6's rgma-sp-manager did. */
static int start_own_producers(struct server *server, struct error *err)
{
    struct services *services = &server->services;
    const char *folder = services->settings->secondaries_folder;
    const char *subject = services->tls ? buffer_text(&server->tls.subject) : services->owner;

    if (!(services->itself = caller_create(subject, err)) ||
        !(services->itself->ration = ration_of(&server->rations, subject, true, err)))
        return -1;
    services->itself->owns_server = true;
    snprintf(services->itself->host, sizeof services->itself->host, "%s", server->host);
    if (services->settings->is_users_own && keeper_start(services, err) < 0)
        return -1;
    if (folder && access(folder, R_OK | X_OK) < 0)
        return error_system(err, "cannot read %s", folder);
    if (folder)
        secondaries_tend(&server->secondaries, services, folder);
    return 0;
}

static uint64_t certificate_fingerprint(const struct server_settings *settings)
{
    return file_fingerprint(AT_FDCWD, settings->certificate) +
           file_fingerprint(AT_FDCWD, settings->key);
}

/* Returns the listener, or -1. */
static int prepare_https(struct server *server, const struct server_settings *settings,
                         struct error *err)
{
    server->tls = (struct tls_host){
        {settings->ca_folder, settings->voms_folder, PTHREAD_MUTEX_INITIALIZER, .store = NULL},
        .admits_tls10 = settings->admits_tls10};
    server->port = settings->port;
    server->certificate_seen = certificate_fingerprint(settings);
    if ((settings->private_url
             ? tls_host_make(&server->tls, server->host, err)
             : tls_host_open(&server->tls, settings->certificate, settings->key, err)) < 0 ||
        (settings->client_list && access(settings->client_list, R_OK) < 0 &&
         error_system(err, "cannot read %s", settings->client_list)))
        return -1;

    int listener = listener_open(settings->host, &server->port, err);
    bool by_given_name = !strchr(settings->host, ':') && *settings->host &&
                         (settings->private_url || tls_host_is_named(&server->tls, settings->host));
    snprintf(server->https_url, sizeof server->https_url, "https://%s:%d/R-GMA",
             by_given_name ? settings->host : server->tls.name, server->port);
    server->services.port = server->port;
    server->services.tls = &server->tls;
    server->services.url = server->https_url;
    return listener;
}

int server_start(struct server *server, const struct server_settings *settings,
                 struct server_place place, struct error *err)
{
    struct http_options options = {.max_head = LOCAL_HEAD_SIZE,
                                   .max_body = MAX_REQUEST_BODY,
                                   .connections = settings->connections,
                                   .handler = servlets_handle,
                                   .payer = servlets_find_payer,
                                   .context = &server->services,
                                   .free_state = authentication_free};
    int https = -1;

    gethostname(server->host, sizeof server->host - 1);
    append_unix_subject(&server->owner, geteuid(), server->host);
    capacities_set(&server->rations, settings);
    server->database_path = place.database_path;
    server->services = (struct services){.settings = settings,
                                         .rations = &server->rations,
                                         .url = place.url,
                                         .host = server->host,
                                         .owner = buffer_text(&server->owner),
                                         .start_time = clock_wall(),
                                         .epoch = clock_epoch(),
                                         .last_request = clock_monotonic()};
    if ((settings->listens && (https = prepare_https(server, settings, err)) < 0) ||
        create_services(server, place, err) < 0 || start_own_producers(server, err) < 0) {
        file_close(place.listener);
        file_close(https);
        return -1;
    }
    if (!(server->local = http_start(place.listener, options, err)) || https < 0)
        return server->local ? 0 : -1;
    options.max_head = settings->private_url ? PRIVATE_HEAD_SIZE : HTTPS_HEAD_SIZE;
    options.certificate_pem = server->tls.certificate_pem.data;
    options.key_pem = server->tls.key_pem.data;
    options.admits_tls10 = settings->admits_tls10;
    return (server->https = http_start(https, options, err)) ? 0 : -1;
}

static bool has_certificate_files(const struct server *server)
{
    return server->https && !server->services.settings->private_url;
}

static void reload_certificate(struct server *server)
{
    const struct server_settings *settings = server->services.settings;
    struct error err;

    server->certificate_seen = certificate_fingerprint(settings);

    struct tls_host *next =
        tls_host_read_again(&server->tls, settings->certificate, settings->key, &err);
    if (next && http_change_certificate(server->https, next->certificate_pem.data,
                                        next->key_pem.data, &err) == 0) {
        tls_host_renew(&server->tls, next);
        log_news("read the certificate again");
    } else {
        tls_host_discard(next);
        log_line("keeping the certificate as it was: %s", err.message);
    }
}

static void reload_vdbs(struct server *server)
{
    struct error err;

    if (load_vdbs(server, &err) < 0)
        log_line("keeping the VDBs as they were: %s", err.message);
    else
        log_news("read the VDB files again");
}

void server_reload(struct server *server)
{
    if (has_certificate_files(server))
        reload_certificate(server);
    reload_vdbs(server);
}

void server_sweep(struct server *server, int64_t now)
{
    const struct server_settings *settings = server->services.settings;

    if (has_certificate_files(server) &&
        certificate_fingerprint(settings) != server->certificate_seen)
        reload_certificate(server);
    if (settings->vdb_folder &&
        vdb_files_fingerprint(settings->vdb_folder) != server->vdb_files_seen)
        reload_vdbs(server);
    capacities_follow_disk(&server->rations, settings, server->database_path);
    if (settings->secondaries_folder)
        secondaries_tend(&server->secondaries, &server->services, settings->secondaries_folder);
    consumers_sweep(server->services.consumers, now);
    producers_sweep(server->services.producers, now);
}

bool server_is_idle(struct server *server, int64_t now)
{
    struct services *services = &server->services;

    return services->settings->idle_exit &&
           now - services->last_request > services->settings->idle_exit &&
           !resources_count(consumers_resources(services->consumers)) &&
           resources_count(producers_resources(services->producers)) ==
               services->settings->is_users_own;
}

void server_stop(struct server *server)
{
    struct services *services = &server->services;

    if (services->consumers)
        consumers_stop(services->consumers);
    http_stop(server->local);
    http_stop(server->https);
    consumers_destroy(services->consumers);
    federation_leave(services->federation);
    producers_destroy(services->producers);
    journal_close(server->journal);
    federation_destroy(services->federation);
    registry_destroy(services->registry);
    schema_destroy(services->schema);
    database_close(server->own);
    database_close(server->shared);
    database_close(server->listener);
    database_close(server->archives);
    secondaries_free(&server->secondaries);
    caller_release(services->itself);
    rations_free(&server->rations);
    tls_host_free(&server->tls);
    buffer_free(&server->owner);
}
