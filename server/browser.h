/* What concerns web browsers: the page at /R-GMA/, and keeping other sites' pages out. */
#pragma once

#include "common/web/http.h"

/* False if the request is not for the page. That holds no data, so anyone may have it. */
bool browser_serve_page(struct http_request *request, struct http_reply *reply);

/* A browser presents its certificate for whichever page or link asks. */
int browser_check_origin(const struct http_request *request, const char *operation,
                         struct error *err);
