/* Unix sockets. Header only, so that the recorder can use it too. */
#pragma once

#include <errno.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

/* A name that starts with @ is abstract: it has no file, and ends with its socket. Returns the
 * size of the address, or 0 with errno set. */
static inline socklen_t socket_address(struct sockaddr_un *address, const char *name)
{
    size_t size = strlen(name);

    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    if (size >= sizeof address->sun_path) {
        errno = ENAMETOOLONG;
        return 0;
    }
    memcpy(address->sun_path, name, size);
    if (*name == '@')
        address->sun_path[0] = '\0';
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size);
}

/* Returns a listening socket, or -1 with errno set. */
static inline int socket_listen(const char *name, int type)
{
    struct sockaddr_un address;
    socklen_t size = socket_address(&address, name);
    int fd = size ? socket(AF_UNIX, type | SOCK_CLOEXEC | SOCK_NONBLOCK, 0) : -1;

    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, size) < 0 || listen(fd, SOMAXCONN) < 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

/* Who is at the other end of a Unix socket. For any other socket the user is -1. */
static inline struct ucred socket_peer(int fd)
{
    struct ucred peer = {0, (uid_t)-1, (gid_t)-1};

    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    return peer;
}
