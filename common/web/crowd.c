#include "common/web/crowd.h"

#include "common/base/log.h"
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
    bool is_full = crowd->total == crowd->most_in_all;
    size_t *count =
        is_full ? NULL : map_obtain(&crowd->counts, &place, sizeof place, sizeof *count);
    bool is_greedy = count && *count == crowd->most_from_one;

    if (count && !is_greedy) {
        ++*count;
        crowd->total++;
    }
    pthread_mutex_unlock(&crowd->lock);
    if (is_full)
        log_rarely("closing a connection: the server has %zu already", crowd->most_in_all);
    if (is_greedy)
        log_rarely("closing a connection: its user or address has %zu already",
                   crowd->most_from_one);
    return is_greedy ? NULL : count;
}

void crowd_leave(struct crowd *crowd, void *place)
{
    size_t *count = place;

    pthread_mutex_lock(&crowd->lock);
    crowd->total -= count != NULL;
    if (count && !--*count)
        map_remove(&crowd->counts, count);
    pthread_mutex_unlock(&crowd->lock);
}
