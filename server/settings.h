/* What rgmad's command line says. */
#pragma once

#include "producer/storage.h"

struct server_settings {
    const char *data, *vdb_folder, *client_list, *secondaries_folder;
    const char *private_url; /* for a server that another program runs */
    const char *postgres;    /* its URI, for a server of a federation */
    bool stores_in_postgres;
    bool only_owner, is_users_own;
    struct storage_limits limits;
    size_t quota, connections;
    size_t named_quota, latest_memory, query_memory, message_memory; /* 0 to suit the machine */
    int64_t termination_interval, idle_exit;

    bool listens;
    char host[256];
    int port;
    const char *certificate, *key, *ca_folder, *voms_folder;
    bool admits_tls10, any_handler_host;
};

/* Exits after --help, or a mistake. */
struct server_settings server_settings_read(int argc, char **argv);
