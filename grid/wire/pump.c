#include "grid/wire/pump.h"

#include "common/base/file.h"
#include "common/base/number.h"
#include "common/base/spawn.h"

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

int pump_start_thread(pthread_t *thread, void *run(void *context), void *context, int *its_socket,
                      struct error *err)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) {
        error_system(err, "cannot start a thread");
    } else {
        *its_socket = pair[1];
        if (spawn_thread(thread, run, context, err) == 0)
            return pair[0];
        close(pair[0]);
        close(pair[1]);
    }
    free(context);
    return -1;
}

int pump_start(int standard, pthread_t *thread, struct error *err)
{
    struct ends *ends = malloc(sizeof *ends);

    if (!ends)
        return error_system(err, "cannot start a thread");
    ends->standard = standard;
    return pump_start_thread(thread, pump, ends, &ends->socket, err);
}

void pump_between(int one, int other)
{
    struct pollfd both[] = {{one, POLLIN, 0}, {other, POLLIN, 0}};

    while (poll(both, 2, -1) < 0 ||
           (both[0].revents ? copy_some(one, other) : copy_some(other, one)) > 0)
        continue;
}
