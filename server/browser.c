#include "server/browser.h"

#include "common/web/page.h"

#include <string.h>

#define PAGE_PATH "/R-GMA/"

extern const struct page_file server_page[];

bool browser_serve_page(struct http_request *request, struct http_reply *reply)
{
    const char *path = http_path(request), *name = basename(path);

    if (!strcmp(path, "/") || !strcmp(path, "/R-GMA")) {
        reply->status = 302;
        http_add_header(reply, "Location", PAGE_PATH);
        return true;
    }
    if (name != path + strlen(PAGE_PATH) || strncmp(path, PAGE_PATH, strlen(PAGE_PATH)) != 0)
        return false;
    page_protect(reply);
    page_serve(server_page, name, reply);
    return true;
}

static bool is_of_this_host(const struct http_request *request, const char *url)
{
    const char *host = http_header(request, "Host"), *start = strstr(url, "://");

    return host && start && strcspn(start += strlen("://"), "/") == strlen(host) &&
           !strncmp(start, host, strlen(host));
}

/* An address that is typed, or clicked in a mail, comes from no site. It may only ask. */
int browser_check_origin(const struct http_request *request, const char *operation,
                         struct error *err)
{
    const char *site = http_header(request, "Sec-Fetch-Site");
    const char *origin = http_header(request, "Origin");
    const char *source = origin ? origin : http_header(request, "Referer"); /* of older browsers */

    if (site && !strcmp(site, "none"))
        return !strncmp(operation, "get", 3) || !strncmp(operation, "list", 4)
                   ? 0
                   : error_set(err, "a link may not call %s", operation);
    return (site ? !strcmp(site, "same-origin") : !source || is_of_this_host(request, source))
               ? 0
               : error_set(err, "a page of another site may not call this server");
}
