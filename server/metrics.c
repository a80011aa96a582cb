/* /metrics, in Prometheus's text format. It has only totals, so any known caller may read it. */
#include "server/servlet.h"

int metrics_serve(struct call *call)
{
    struct services *services = call->services;
    const struct storage *storage = producers_storage(services->producers);
    const struct {
        const char *name, *help;
        int64_t value;
    } metrics[] = {
        {"start_time_seconds", "When the server started.", services->start_time / SECOND},
        {"requests_at_work", "Requests that are being answered.", services->busy_requests},
        {"producers", "Producers, closed ones that still have rows included.",
         (int64_t)resources_count(producers_resources(services->producers))},
        {"consumers", "Open consumers.",
         (int64_t)resources_count(consumers_resources(services->consumers))},
        {"stored_frames_total", "Batches of rows that were given to a store.", storage->arrivals},
        {"store_memory_bytes", "What unnamed stores hold in memory.", (int64_t)storage->in_memory},
        {"store_bytes", "What unnamed stores hold in all.",
         (int64_t)services->rations->used[GOOD_UNNAMED_STORES]},
        {"store_quota_bytes", "What unnamed stores may hold.", (int64_t)services->settings->quota},
        {"latest_bytes", "What latest rows take.",
         (int64_t)services->rations->used[GOOD_LATEST_ROWS]},
        {"query_memory_bytes", "What queries hold.",
         (int64_t)services->rations->used[GOOD_QUERY_MEMORY]},
        {"connections", "Connections of known callers.",
         (int64_t)services->rations->used[GOOD_CONNECTIONS]},
    };

    call->reply->type = "text/plain; version=0.0.4; charset=utf-8";
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        const char *name = metrics[i].name;

        buffer_printf(&call->reply->body, "# HELP rgma_%s %s\n# TYPE rgma_%s %s\nrgma_%s %lld\n",
                      name, metrics[i].help, name, strstr(name, "_total") ? "counter" : "gauge",
                      name, (long long)metrics[i].value);
    }
    return 0;
}
