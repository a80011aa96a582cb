/* Files and descriptors. */
#pragma once

#include "common/base/buffer.h"

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

int file_write(int fd, const void *data, size_t size, struct error *err);
int file_write_at(int fd, const void *data, size_t size, int64_t offset, struct error *err);
/* Fails if the file ends before `size` bytes. */
int file_read_at(int fd, void *data, size_t size, int64_t offset, struct error *err);
/* Appends a small file, such as one of settings. */
int file_read_all(const char *path, struct buffer *out, struct error *err);

/* Opens a private file in `folder` that has no name, so that nothing is ever left behind. */
int file_open_scratch(const char *folder, struct error *err);
const char *file_temporary_folder(void);

/* Creates a private folder, and those above it, unless they exist. */
int file_make_folder(const char *path, struct error *err);
/* Makes the folder `name` in $VARIABLE, or in ~/`usual` if that is not set. */
int file_user_folder(char path[PATH_MAX], const char *variable, const char *usual, const char *name,
                     struct error *err);

/* The folder of the user's own server. Homes are shared between hosts, and this cannot be. */
int file_own_data_folder(char path[PATH_MAX], struct error *err);

/* Starts what was written on its way to the disk, or the file server, for other hosts to read. */
void file_publish(int fd);

/* Changes when the file does. It is 0 for what is not a regular file. */
uint64_t file_fingerprint(int folder, const char *name);

/* Finds `relative` under the prefix of the running program, wherever that tree was moved. */
int file_installed(char path[PATH_MAX], const char *relative, struct error *err);

/* Raises the limit on open descriptors as far as it may go. */
void file_allow_many_descriptors(void);
/* Opens /dev/null, with these further flags, as each standard descriptor that is closed. Or one of
 * our files would take its place, and get our messages. */
void file_occupy_standard_descriptors(int flags);

/* Does nothing for a negative `fd`. */
void file_close(int fd);
