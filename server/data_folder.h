/* The folder that one server has to itself. */
#pragma once

#include "common/base/error.h"

#include <limits.h>

struct data_folder {
    char path[PATH_MAX];
    char url[PATH_MAX + 32]; /* of its socket */
    char database_path[PATH_MAX + 32];
    int fd;
};

/* Creates and locks the folder, or the user's own for this host if `path` is NULL. Returns a
 * socket that listens in it, or -1. For the `users_own` server the folder has only a link to it. */
int data_folder_open(struct data_folder *folder, const char *path, bool users_own,
                     struct error *err);
/* Removes the socket. */
void data_folder_close(struct data_folder *folder);
