/* The folder that one server has to itself. */
#pragma once

#include "common/base/error.h"

#include <limits.h>

struct data_folder {
    char path[PATH_MAX];
    char url[PATH_MAX + 32]; /* of the socket in it */
    char database_path[PATH_MAX + 32];
    int fd;
};

/* Creates and locks the folder, or the user's own for this host if `path` is NULL. Returns a
 * socket that listens in it, or -1. */
int data_folder_open(struct data_folder *folder, const char *path, struct error *err);
/* Removes the socket. */
void data_folder_close(struct data_folder *folder);
