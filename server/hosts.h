/* What the server makes of its callers' addresses. Any thread may call these. */
#pragma once

#include "common/base/caller.h"

/* Fills in the address and the host of the caller at the other end of a TCP socket. Without
 * `by_name` the host is the address, which saves asking DNS. */
int host_of_peer(int fd, struct caller *caller, bool by_name, struct error *err);

/* Refuses a caller whose host ends with none of the suffixes in the file. */
int host_check_listed(const char *list_path, const struct caller *caller, struct error *err);

/* Finds the address of `name` that is the caller's own, or else any if `any_host` is set. */
int host_find_handler(const char *name, const struct caller *caller, bool any_host,
                      char address[INET6_ADDRSTRLEN], struct error *err);
