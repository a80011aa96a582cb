#include "grid/wire/doorway.h"

#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/socket.h"
#include "grid/wire/loop.h"

#include <stdlib.h>

struct doorway {
    int fd;
    struct event *knock;
    doorway_handler *handler;
    void *context;
};

static void admit(int listener, short, void *context)
{
    struct doorway *self = context;
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    if (fd < 0 && (errno == EMFILE || errno == ENFILE))
        clock_sleep(10 * MILLISECOND); /* the caller stays, and would have the loop spin */
    else if (fd >= 0 && socket_peer(fd).uid == geteuid())
        self->handler(self->context, fd);
    else
        file_close(fd);
}

struct doorway *doorway_open(const char *name, doorway_handler *handler, void *context,
                             struct error *err)
{
    struct doorway *self = malloc(sizeof *self);

    if (self) {
        *self = (struct doorway){socket_listen(name, SOCK_STREAM), NULL, handler, context};
        if (self->fd >= 0 &&
            (self->knock = event_new(loop_base(), self->fd, EV_READ | EV_PERSIST, admit, self)) &&
            event_add(self->knock, NULL) == 0)
            return self;
    }
    error_system(err, "cannot listen on a socket");
    doorway_close(self);
    return NULL;
}

void doorway_close(struct doorway *doorway)
{
    if (!doorway)
        return;
    if (doorway->knock)
        event_free(doorway->knock);
    file_close(doorway->fd);
    free(doorway);
}
