#include "grm/cmd/command.h"
#include "librgma/own_server.h"

const struct site *options_site(const struct options *options, struct error *err)
{
    return !options->server && !site_is_named() && own_server_reach(err) < 0
               ? NULL
               : site_find(options->server, err);
}
