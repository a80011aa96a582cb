#include "server/data_folder.h"

#include "common/base/file.h"
#include "common/base/number.h"
#include "common/base/protocol.h"
#include "common/base/socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <xxhash.h>

/* A home may be on a file system that cannot hold a socket. The name tells data folders apart. */
static int find_runtime_socket(const char *data, char path[PATH_MAX], struct error *err)
{
    const char *runtime = getenv("XDG_RUNTIME_DIR");
    struct stat status;
    int size = runtime && *runtime ? snprintf(path, PATH_MAX - 40, "%s/rgma", runtime)
                                   : snprintf(path, PATH_MAX - 40, "/tmp/rgma-%u", geteuid());

    if (file_make_folder(path, err) < 0)
        return -1;
    if (lstat(path, &status) < 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & 077)
        return error_set(err, "%s is not a private folder of yours; set XDG_RUNTIME_DIR", path);
    snprintf(path + MIN(size, PATH_MAX - 40), 40, "/%016llx.sock",
             (unsigned long long)XXH3_64bits(data, strlen(data)));
    return 0;
}

static int listen_in_runtime_folder(struct data_folder *folder, struct error *err)
{
    char path[PATH_MAX];

    if (find_runtime_socket(folder->path, path, err) < 0)
        return -1;
    unlink(path);
    snprintf(folder->url, sizeof folder->url, "unix:%s", path);

    int listener = socket_listen(path, SOCK_STREAM);
    if (listener >= 0 && symlinkat(path, folder->fd, SOCKET_NAME) == 0)
        return listener;
    error_system(err, "cannot listen at %s", path);
    file_close(listener);
    return -1;
}

static int listen_in_folder(struct data_folder *folder, struct error *err)
{
    char short_name[64];

    snprintf(folder->url, sizeof folder->url, "unix:%s/" SOCKET_NAME, folder->path);
    /* A socket's address holds only about 100 bytes, and the folder's path may be longer. */
    snprintf(short_name, sizeof short_name, "/proc/self/fd/%d/" SOCKET_NAME, folder->fd);

    int listener = socket_listen(short_name, SOCK_STREAM);
    if (listener < 0)
        return error_system(err, "cannot listen in %s", folder->path);
    chmod(short_name, 0666); /* whoever may enter the folder may call, under their own name */
    return listener;
}

static int lock_folder(struct data_folder *folder, struct error *err)
{
    folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->fd < 0)
        return error_system(err, "cannot open %s", folder->path);
    if (flock(folder->fd, LOCK_EX | LOCK_NB) == 0)
        return 0;
    if (errno == EWOULDBLOCK)
        error_set(err, "another server is using %s", folder->path);
    else
        error_system(err, "cannot lock %s", folder->path);
    close(folder->fd);
    return -1;
}

int data_folder_open(struct data_folder *folder, const char *path, bool users_own,
                     struct error *err)
{
    char own[PATH_MAX];

    if (path ? file_make_folder(path, err) < 0 : file_own_data_folder(own, err) < 0)
        return -1;
    if (!realpath(path ? path : own, folder->path))
        return error_system(err, "cannot open %s", path ? path : own);
    if (lock_folder(folder, err) < 0)
        return -1;
    snprintf(folder->database_path, sizeof folder->database_path, "%s/rgma.db", folder->path);
    unlinkat(folder->fd, SOCKET_NAME, 0);

    int listener = (users_own ? listen_in_runtime_folder : listen_in_folder)(folder, err);
    if (listener < 0)
        close(folder->fd);
    return listener;
}

void data_folder_close(struct data_folder *folder)
{
    unlink(folder->url + strlen("unix:"));
    unlinkat(folder->fd, SOCKET_NAME, 0);
    close(folder->fd);
}
