#include "grm/merge/trace_file.h"

#include "common/base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct flock whole_file(void)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET};
}

static int open_named(struct trace_output *output, const char *path, bool overwrite,
                      struct error *err)
{
    struct stat file;

    snprintf(output->path, sizeof output->path, "%s", path);
    output->fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    output->created = output->fd >= 0;
    if (output->fd < 0 && errno == EEXIST && overwrite)
        output->fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOCTTY, 0600);
    if (output->fd < 0 || fstat(output->fd, &file) < 0)
        return error_system(err, "cannot write %s", path);
    return S_ISREG(file.st_mode) ? 0 : error_set(err, "cannot write %s: not a regular file", path);
}

/* The summary and the viewer read the trace, even if the user does not want it. */
static int open_nameless(struct trace_output *output, struct error *err)
{
    output->fd = file_open_scratch(file_temporary_folder(), err);
    snprintf(output->path, sizeof output->path, "/proc/self/fd/%d", output->fd);
    return output->fd < 0 ? -1 : 0;
}

int trace_output_open(struct trace_output *output, const char *path, bool overwrite,
                      struct error *err)
{
    struct flock lock = whole_file();

    output->created = false;

    int status = strcmp(path, "/dev/null") ? open_named(output, path, overwrite, err)
                                           : open_nameless(output, err);
    /* Some cluster file systems have no locks, and that is no reason to refuse. */
    if (status == 0 && fcntl(output->fd, F_OFD_SETLK, &lock) < 0 &&
        (errno == EAGAIN || errno == EACCES))
        status = error_set(err, "cannot write %s: another job is being traced into it", path);
    if (status < 0)
        file_close(output->fd);
    return status;
}

int trace_output_begin(struct trace_output *output, struct error *err)
{
    if (!output->created &&
        (ftruncate(output->fd, 0) < 0 || (fchmod(output->fd, 0600) < 0 && errno != EPERM)))
        return error_system(err, "cannot write");
    return file_write(output->fd, TRACE_HEADER, TRACE_HEADER_SIZE, err);
}

void trace_output_unlock(const struct trace_output *output)
{
    fcntl(output->fd, F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
}

void trace_output_abandon(struct trace_output *output)
{
    if (output->created)
        unlink(output->path);
    close(output->fd);
}

bool trace_file_has_writer(int fd)
{
    struct flock lock = whole_file();

    return fcntl(fd, F_OFD_GETLK, &lock) < 0 || lock.l_type != F_UNLCK;
}
