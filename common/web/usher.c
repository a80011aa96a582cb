#include "common/web/usher.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/spawn.h"

#include <poll.h>
#include <string.h>
#include <unistd.h>

#define PAUSE (50 * MILLISECOND)

static void *run(void *context)
{
    struct usher *usher = context;
    struct pollfd listener = {usher->listener, POLLIN | POLLRDHUP, 0};

    while (poll(&listener, 1, -1) < 0 || listener.revents == POLLIN) {
        struct sockaddr_storage peer;
        socklen_t size = sizeof peer;
        int fd =
            accept4(usher->listener, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);

        if (fd >= 0) {
            usher->admit(usher->context, fd, (struct sockaddr *)&peer, size);
        } else if (errno != EAGAIN && errno != ECONNABORTED) {
            log_rarely("new connections have to wait: %s", strerror(errno));
            clock_sleep(PAUSE);
        }
    }
    return NULL;
}

int usher_start(struct usher *usher, struct error *err)
{
    usher->is_running = spawn_thread(&usher->thread, run, usher, err) == 0;
    return usher->is_running ? 0 : -1;
}

void usher_stop(struct usher *usher)
{
    shutdown(usher->listener, SHUT_RDWR);
    if (usher->is_running)
        pthread_join(usher->thread, NULL);
    close(usher->listener);
}
