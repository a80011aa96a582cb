#include "grid/link/link.h"

#include "common/base/random.h"
#include "common/base/socket.h"
#include "grid/link/tunnel.h"

#include <inttypes.h>
#include <stdio.h>

const char *link_socket_name(int64_t address, char name[LINK_NAME_SIZE])
{
    snprintf(name, LINK_NAME_SIZE, "@rgma-grid-%" PRId64, address);
    return name;
}

/* Anyone can take an abstract name that has been left. */
int link_connect_locally(const char *name)
{
    struct sockaddr_un address;
    socklen_t size = socket_address(&address, name);
    int fd = size ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0) : -1;

    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){.tv_sec = 5}, sizeof(struct timeval));
    if (connect(fd, (struct sockaddr *)&address, size) == 0) {
        setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &(struct timeval){}, sizeof(struct timeval));
        if (socket_peer(fd).uid == geteuid())
            return fd;
        errno = EACCES;
    }
    close(fd);
    return -1;
}

int link_connect(struct link *link, const struct member *member, const char *owner, int64_t address,
                 struct error *err)
{
    int fd = strcmp(owner, member->subject)
                 ? -1
                 : link_connect_locally(link_socket_name(address, (char[LINK_NAME_SIZE]){}));

    link->has_thread = false;
    if (fd >= 0)
        return fd;
    fd = tunnel_open((struct tunnel_ends){member, owner, address, random_positive(), true},
                     &link->thread, err);
    link->has_thread = fd >= 0;
    return fd;
}

void link_end(struct link *link)
{
    if (link->has_thread)
        pthread_join(link->thread, NULL);
    link->has_thread = false;
}
