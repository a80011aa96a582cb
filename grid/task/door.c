#include "grid/task/door.h"

#include "common/base/file.h"
#include "grid/link/link.h"

#include <sys/socket.h>
#include <unistd.h>

bool door_is_only_way(void)
{
    return getenv(CONFINED_VARIABLE);
}

int door_knock(enum door_errand errand)
{
    const char *name = getenv(DOOR_VARIABLE);

    errno = ENOENT;

    int fd = name ? link_connect_locally(name) : -1;
    if (fd < 0 || send(fd, &(char){(char)errand}, 1, MSG_NOSIGNAL) == 1)
        return fd;
    close(fd);
    return -1;
}

int door_await_barrier(void)
{
    int fd = door_knock(DOOR_BARRIER);
    ssize_t count = fd < 0 ? -1 : TEMP_FAILURE_RETRY(read(fd, &(char){}, 1));

    if (count == 0)
        errno = ECONNRESET;
    file_close(fd);
    return count == 1 ? 0 : -1;
}
