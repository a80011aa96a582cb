#include "grid/wire/pump.h"

#include "common/base/file.h"
#include "common/base/number.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

struct ends {
    int standard, socket;
};

/* Returns 1, 0 at the end, or -1 if it cannot write. */
static int copy_some(int from, int to)
{
    char bytes[64 * KIB];
    ssize_t count = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes));

    return count <= 0 ? 0 : file_write(to, bytes, (size_t)count, &(struct error){}) < 0 ? -1 : 1;
}

static void *pump(void *context)
{
    struct ends ends = *(struct ends *)context;
    bool reads = ends.standard == STDIN_FILENO;
    int status;

    free(context);
    while ((status = copy_some(reads ? ends.standard : ends.socket,
                               reads ? ends.socket : ends.standard)) > 0)
        continue;
    close(ends.socket);
    return (void *)(intptr_t)status;
}

int pump_start(int standard, pthread_t *thread, struct error *err)
{
    struct ends *ends = malloc(sizeof *ends);
    int pair[2] = {-1, -1};

    if (ends && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) == 0) {
        *ends = (struct ends){standard, pair[1]};
        if (!(errno = pthread_create(thread, NULL, pump, ends)))
            return pair[0];
    }
    error_system(err, "cannot start a thread");
    file_close(pair[0]);
    file_close(pair[1]);
    free(ends);
    return -1;
}

void pump_between(int one, int other)
{
    struct pollfd both[] = {{one, POLLIN, 0}, {other, POLLIN, 0}};

    while (poll(both, 2, -1) < 0 ||
           (both[0].revents ? copy_some(one, other) : copy_some(other, one)) > 0)
        continue;
}
