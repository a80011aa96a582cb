/* A server, and the credentials by which to call it. Sites are immutable, shared by all who find
 * the same settings, and last as long as the process. */
#pragma once

#include "common/base/error.h"

#define UNIX_SCHEME "unix:"

/* Whatever is not set is empty. */
struct site {
    const char *url; /* https://HOST:PORT/PREFIX, or unix:PATH */
    const char *certificate, *key, *password, *ca_folder, *token;
    const char *pin; /* of the server's key, as "sha256//BASE64"; then no CA is asked */
};

/* A NULL `url` means $RGMA_URL, or else the one in $RGMA_HOME/etc/rgma/rgma.conf. */
const struct site *site_find(const char *url, struct error *err);
/* From these settings alone, of which any but the URL may be NULL. */
const struct site *site_make(struct site settings, struct error *err);
/* Whether the settings name a server, rightly or not. */
bool site_is_named(void);
