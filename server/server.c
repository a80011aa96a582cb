#include "server/server.h"

#include "common/base/number.h"
#include "schema/vdb_file.h"

#include <unistd.h>

static int create_services(struct services *services, const struct server_settings *settings,
                           struct error *err)
{
    services->url = settings->url;
    if (!(services->schema = schema_create(err)) || !(services->registry = registry_create(err)))
        return -1;
    for (const char *const *folder = settings->vdb_folders; *folder; folder++)
        if (vdb_files_load(services->schema, *folder, err) < 0)
            return -1;
    services->producers = producers_create(services->schema, services->registry, settings->limits,
                                           settings->scratch_folder, err);
    if (services->producers)
        services->consumers = consumers_create(services->schema, services->registry, err);
    return services->consumers ? 0 : -1;
}

int server_start(struct server *server, int listener, const struct server_settings *settings,
                 struct error *err)
{
    struct http_options options = {.max_head = 64 * KIB,
                                   .max_body = MAX_REQUEST_BODY,
                                   .handler = servlets_handle,
                                   .context = &server->services};

    if (create_services(&server->services, settings, err) < 0) {
        close(listener);
        return -1;
    }
    server->http = http_start(listener, options, err);
    return server->http ? 0 : -1;
}

void server_sweep(struct server *server, int64_t now)
{
    consumers_sweep(server->services.consumers, now);
    producers_sweep(server->services.producers, now);
}

void server_stop(struct server *server)
{
    if (server->http)
        consumers_stop(server->services.consumers);
    http_stop(server->http);
    consumers_destroy(server->services.consumers);
    producers_destroy(server->services.producers);
    registry_destroy(server->services.registry);
    schema_destroy(server->services.schema);
    *server = (struct server){0};
}
