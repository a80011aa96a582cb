#include "common/web/crowd.h"

#include "common/base/socket.h"

#include <netinet/in.h>

struct place {
    uid_t user;
    unsigned char address[16];
};

static struct place place_of(int socket)
{
    struct place place = {socket_peer(socket).uid, {0}};
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
    } peer = {.six = {0}};

    getpeername(socket, &peer.any, &(socklen_t){sizeof peer});
    if (peer.any.sa_family == AF_INET)
        memcpy(place.address, &peer.four.sin_addr, sizeof peer.four.sin_addr);
    else if (peer.any.sa_family == AF_INET6)
        memcpy(place.address, &peer.six.sin6_addr,
               IN6_IS_ADDR_V4MAPPED(&peer.six.sin6_addr) ? 16 : 8);
    return place;
}

void *crowd_join(struct crowd *crowd, int socket)
{
    struct place place = place_of(socket);

    pthread_mutex_lock(&crowd->lock);
    size_t *count = map_obtain(&crowd->counts, &place, sizeof place, sizeof *count);

    if (count && *count < crowd->most)
        ++*count;
    else
        count = NULL;
    pthread_mutex_unlock(&crowd->lock);
    return count;
}

void crowd_leave(struct crowd *crowd, void *place)
{
    size_t *count = place;

    pthread_mutex_lock(&crowd->lock);
    if (count && !--*count)
        map_remove(&crowd->counts, count);
    pthread_mutex_unlock(&crowd->lock);
}
