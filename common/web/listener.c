#include "common/web/listener.h"

#include "common/base/file.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>

static int listen_at(const struct addrinfo *address)
{
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

    if (address->ai_family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    if (fd < 0 ||
        (setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
         bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0))
        return fd;
    file_close(fd);
    return -1;
}

/* Every old client speaks IPv4, so that is a name's first choice. IPv6's wildcard covers both. */
int listener_open(const char *host, int *port, struct error *err)
{
    struct addrinfo wanted = {.ai_flags = AI_PASSIVE | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM},
                    *found;
    bool everywhere = !*host || !strcmp(host, "*");
    struct sockaddr_in6 bound = {0}; /* either family has its port in the same place */
    char service[16];
    int fd = -1;

    snprintf(service, sizeof service, "%d", *port);

    int fault = getaddrinfo(everywhere ? NULL : host, service, &wanted, &found);
    if (fault)
        return error_set(err, "cannot listen at %s: %s", host, gai_strerror(fault));
    for (int first_choice = 1; first_choice >= 0 && fd < 0; first_choice--) {
        for (const struct addrinfo *address = found; address && fd < 0; address = address->ai_next)
            if ((address->ai_family == (everywhere ? AF_INET6 : AF_INET)) == first_choice &&
                (fd = listen_at(address)) < 0 && errno == EADDRINUSE)
                first_choice = -1;
    }
    if (fd < 0 || getsockname(fd, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) < 0)
        fd = error_system(err, "cannot listen at %s:%d", host, *port);
    else
        *port = ntohs(bound.sin6_port);
    freeaddrinfo(found);
    return fd;
}
