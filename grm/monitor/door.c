#include "grm/monitor/door.h"

#include "common/base/log.h"
#include "common/base/socket.h"

#include <sys/epoll.h>

static void accept_callers(struct door *door)
{
    for (int fd; ARRAY_RESERVE(door->callers, door->callers.count + 1) &&
                 (fd = accept4(door->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0;) {
        /* An abstract socket has no permissions, so any user can get this far. */
        if (socket_peer(fd).uid == getuid())
            door->callers.items[door->callers.count++] = fd;
        else
            close(fd);
    }
}

/* Returns 1 with both descriptors, 0 for a mere doorbell, or -1 if nothing has come yet. */
static int receive_descriptors(struct door *door, int caller, int fds[2])
{
    alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))];
    struct iovec byte = {&(char){0}, 1};
    struct msghdr message = {.msg_iov = &byte,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t size = recvmsg(caller, &message, MSG_CMSG_CLOEXEC);

    if (size <= 0)
        return size < 0 && errno == EAGAIN ? -1 : 0;

    struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
    size_t count = rights ? (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
    if (count)
        memcpy(fds, CMSG_DATA(rights), count * sizeof(int));
    if (count == 2)
        return 1;
    if (count)
        close(fds[0]);
    log_line("a process is not traced: the monitor has run out of descriptors");
    door->turned_away++;
    return 0;
}

bool door_admit(struct door *door, struct arrival *arrival)
{
    accept_callers(door);
    for (size_t i = 0; i < door->callers.count;) {
        int caller = door->callers.items[i], fds[2];
        int status = receive_descriptors(door, caller, fds);

        if (status < 0) {
            epoll_ctl(door->epoll, EPOLL_CTL_ADD, caller, &(struct epoll_event){.events = EPOLLIN});
            i++;
            continue;
        }
        if (status > 0)
            *arrival = (struct arrival){fds[0], fds[1], socket_peer(caller).pid};
        close(caller);
        memmove(&door->callers.items[i], &door->callers.items[i + 1],
                (--door->callers.count - i) * sizeof(int));
        if (status > 0)
            return true;
    }
    return false;
}

/* A caller that was still in the socket's queue would never learn that nobody reads its rings. */
bool door_close(struct door *door)
{
    struct sockaddr_un address = {0};

    getsockname(door->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address - 1});
    shutdown(door->listener, SHUT_RD);
    accept_callers(door);
    close(door->listener);
    *address.sun_path = '@';
    door->listener = door->callers.count ? socket_listen(address.sun_path, SOCK_SEQPACKET) : -1;
    epoll_ctl(door->epoll, EPOLL_CTL_ADD, door->listener,
              &(struct epoll_event){.events = EPOLLIN | EPOLLET});
    return !door->callers.count;
}
