#include "librgma/site.h"

#include "common/base/array.h"
#include "common/base/map.h"
#include "common/base/number.h"
#include "common/base/settings.h"
#include "librgma/forks.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define USUAL_CA_FOLDER "/etc/grid-security/certificates"

/* The texts of a site that is being put together. */
struct draft {
    struct site site;
    struct buffer url, configuration, trust_file, token;
};

struct wanted {
    const char *key;
    const char **value;
};

static const char *variable(const char *name)
{
    const char *value = secure_getenv(name);

    return value && *value ? value : NULL;
}

/* The values point into `text`. Other keys are passed by. */
static int read_settings(const char *path, struct buffer *text, const struct wanted *wanted,
                         struct error *err)
{
    if (settings_read(path, text, err) < 0)
        return -1;
    for (char *rest = text->data, *line; (line = settings_next_line(&rest));) {
        const char *value = settings_split(line);

        if (!value)
            return error_set(err, "%s has a line that is not key=value: %.40s", path, line);
        for (const struct wanted *item = wanted; item->key; item++)
            if (!strcasecmp(line, item->key))
                *item->value = value;
    }
    return 0;
}

static int read_configuration(struct draft *draft, const char *home, struct error *err)
{
    const char *host = "", *port = "", *prefix = "R-GMA";
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/etc/rgma/rgma.conf", home);
    if (read_settings(
            path, &draft->configuration,
            (struct wanted[]){{"hostname", &host}, {"port", &port}, {"prefix", &prefix}, {0}},
            err) < 0) {
        err->kind = ERROR_PERMANENT;
        return -1;
    }
    if (!*host || !number_parse(port, 1, UINT16_MAX, &(int64_t){0}))
        return error_set(err, "%s needs the lines hostname=NAME and port=NUMBER", path);
    buffer_printf(&draft->url, "https://%s:%s/%s", host, port, prefix);
    return 0;
}

static int find_url(struct draft *draft, const char *url, struct error *err)
{
    const char *home = variable("RGMA_HOME");

    if (url || (url = variable("RGMA_URL")))
        buffer_append_text(&draft->url, url);
    else if (!home)
        return error_set(err, "no server is named: set RGMA_URL, or RGMA_HOME");
    else if (read_configuration(draft, home, err) < 0)
        return -1;
    while (draft->url.size && draft->url.data[draft->url.size - 1] == '/')
        draft->url.size--;
    draft->site.url = url = buffer_text(&draft->url);
    if (buffer_check(&draft->url, err) < 0)
        return -1;
    if (strncmp(url, UNIX_SCHEME, strlen(UNIX_SCHEME)) != 0 && strncasecmp(url, "https://", 8) != 0)
        return error_set(
            err,
            "cannot use the server \"%s\": its URL must be https://HOST:PORT/R-GMA or unix:PATH",
            url);
    return 0;
}

static int read_trust_file(struct draft *draft, const char *path, struct error *err)
{
    struct site *site = &draft->site;
    const char *proxy = "", *authorities = "";

    if (read_settings(path, &draft->trust_file,
                      (struct wanted[]){{"sslCertFile", &site->certificate},
                                        {"sslKey", &site->key},
                                        {"gridProxyFile", &proxy},
                                        {"sslKeyPasswd", &site->password},
                                        {"sslKeyPassword", &site->password},
                                        {"sslCAFiles", &authorities},
                                        {0}},
                      err) < 0)
        return -1;
    if (!*site->certificate || !*site->key)
        site->certificate = site->key = proxy;

    /* The folder is what comes before the pattern, which is in the draft's own text. */
    char *pattern = (char *)strchr(authorities, '*');
    if (pattern)
        *pattern = '\0';
    if (*authorities)
        site->ca_folder = authorities;
    return *site->certificate
               ? 0
               : error_temporary(err, "%s names neither sslCertFile with sslKey, nor gridProxyFile",
                                 path);
}

static int find_credentials(struct draft *draft, struct error *err)
{
    const char *proxy = variable("X509_USER_PROXY"), *trust_file = variable("TRUSTFILE"),
               *folder = variable("X509_CERT_DIR");
    struct site *site = &draft->site;

    site->ca_folder = folder ? folder : access(USUAL_CA_FOLDER, X_OK) == 0 ? USUAL_CA_FOLDER : "";
    if (proxy)
        site->certificate = site->key = proxy;
    else if (trust_file)
        return read_trust_file(draft, trust_file, err);
    else if (!*site->token)
        return error_temporary(
            err, "there are no credentials: set X509_USER_PROXY, TRUSTFILE or RGMA_TOKEN_FILE");
    return 0;
}

static int read_token(struct draft *draft, const char *path, struct error *err)
{
    if (settings_read(path, &draft->token, err) < 0)
        return -1;

    const char *token = settings_next_line(&(char *){draft->token.data});
    if (!token || token[strspn(token, "0123456789abcdef")])
        return error_set(err, "%s does not hold a token", path);
    draft->site.token = token;
    return 0;
}

const struct site *site_make(struct site settings, struct error *err)
{
    static struct map sites;
    const char *const texts[] = {settings.url,      settings.certificate, settings.key,
                                 settings.password, settings.ca_folder,   settings.token,
                                 settings.pin};
    struct buffer key = {0};
    const char *at[COUNT_OF(texts)];

    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_append(&key, texts[i] ? texts[i] : "", texts[i] ? strlen(texts[i]) + 1 : 1);
    shared_lock();
    struct site *site =
        key.failed ? NULL : map_obtain(&sites, key.data, key.size, sizeof *site + key.size);

    if (site && !site->url) {
        at[0] = memcpy(site + 1, key.data, key.size);
        for (size_t i = 1; i < COUNT_OF(at); i++)
            at[i] = at[i - 1] + strlen(at[i - 1]) + 1;
        *site = (struct site){at[0], at[1], at[2], at[3], at[4], at[5], at[6]};
    }
    shared_unlock();
    buffer_free(&key);
    if (!site)
        error_no_memory(err);
    return site;
}

const struct site *site_find(const char *url, struct error *err)
{
    struct draft draft = {.site = {"", "", "", "", "", "", ""}};
    const char *token_file = variable("RGMA_TOKEN_FILE");
    int status = find_url(&draft, url, err);
    bool local = status == 0 && *draft.site.url == 'u';

    if (status == 0 && token_file)
        status = read_token(&draft, token_file, err);
    if (status == 0 && !local)
        status = find_credentials(&draft, err);

    const struct site *site = status < 0 ? NULL : site_make(draft.site, err);
    buffer_free(&draft.url);
    buffer_free(&draft.configuration);
    buffer_free(&draft.trust_file);
    buffer_free(&draft.token);
    return site;
}

bool site_is_named(void)
{
    return variable("RGMA_URL") || variable("RGMA_HOME");
}
