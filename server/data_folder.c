#include "server/data_folder.h"

#include "common/base/file.h"
#include "common/base/socket.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>

#define SOCKET_NAME "rgmad.sock"

/* Homes are shared between hosts, and a data folder cannot be. */
static int own_folder(char path[PATH_MAX], struct error *err)
{
    char name[HOST_NAME_MAX + 8] = "rgma/";

    gethostname(name + strlen(name), HOST_NAME_MAX);
    return file_user_folder(path, "XDG_DATA_HOME", ".local/share", name, err);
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

int data_folder_open(struct data_folder *folder, const char *path, struct error *err)
{
    char own[PATH_MAX], short_name[64];

    if (path ? file_make_folder(path, err) < 0 : own_folder(own, err) < 0)
        return -1;
    if (!realpath(path ? path : own, folder->path))
        return error_system(err, "cannot open %s", path ? path : own);
    if (lock_folder(folder, err) < 0)
        return -1;
    snprintf(folder->url, sizeof folder->url, "unix:%s/" SOCKET_NAME, folder->path);
    snprintf(folder->database_path, sizeof folder->database_path, "%s/rgma.db", folder->path);
    /* A socket's address holds only about 100 bytes, and the folder's path may be longer. */
    snprintf(short_name, sizeof short_name, "/proc/self/fd/%d/" SOCKET_NAME, folder->fd);
    unlink(short_name);

    int listener = socket_listen(short_name, SOCK_STREAM);
    if (listener < 0) {
        error_system(err, "cannot listen in %s", folder->path);
        close(folder->fd);
    }
    chmod(short_name, 0666); /* whoever may enter the folder may call, under their own name */
    return listener;
}

void data_folder_close(struct data_folder *folder)
{
    unlinkat(folder->fd, SOCKET_NAME, 0);
    close(folder->fd);
}
