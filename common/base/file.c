#include "common/base/file.h"

#include "common/base/number.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* A negative offset means the descriptor's own position. */
int file_write_at(int fd, const void *data, size_t size, int64_t offset, struct error *err)
{
    for (size_t done = 0; done < size;) {
        const char *rest = (const char *)data + done;
        ssize_t count = offset < 0 ? write(fd, rest, size - done)
                                   : pwrite(fd, rest, size - done, offset + (int64_t)done);

        if (count < 0 && errno != EINTR)
            return error_system(err, "cannot write");
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

int file_write(int fd, const void *data, size_t size, struct error *err)
{
    return file_write_at(fd, data, size, -1, err);
}

int file_read_at(int fd, void *data, size_t size, int64_t offset, struct error *err)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = pread(fd, (char *)data + done, size - done, offset + (int64_t)done);

        if (count == 0)
            return error_set(err, "the file became shorter while it was read");
        if (count < 0 && errno != EINTR)
            return error_system(err, "cannot read");
        done += count > 0 ? (size_t)count : 0;
    }
    return 0;
}

/* Not O_TMPFILE: homes on NFS lack it. */
int file_open_scratch(const char *folder, struct error *err)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/.scratch-XXXXXX", folder);
    int fd = mkostemp(path, O_CLOEXEC);
    if (fd < 0)
        return error_system(err, "cannot create a file in %s", folder);
    unlink(path);
    return fd;
}

const char *file_temporary_folder(void)
{
    const char *folder = getenv("TMPDIR");

    return folder && *folder ? folder : "/tmp";
}

int file_make_folder(const char *path, struct error *err)
{
    char parent[PATH_MAX];

    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return 0;
    snprintf(parent, sizeof parent, "%s", path);
    if (errno == ENOENT && file_make_folder(dirname(parent), err) < 0)
        return -1;
    return mkdir(path, 0700) == 0 || errno == EEXIST ? 0
                                                     : error_system(err, "cannot create %s", path);
}

int file_user_folder(char path[PATH_MAX], const char *variable, const char *usual, const char *name,
                     struct error *err)
{
    const char *chosen = getenv(variable), *home = getenv("HOME");

    if (chosen && *chosen)
        snprintf(path, PATH_MAX, "%s/%s", chosen, name);
    else if (home && *home)
        snprintf(path, PATH_MAX, "%s/%s/%s", home, usual, name);
    else
        return error_set(err, "neither %s nor HOME is set", variable);
    return file_make_folder(path, err);
}

int file_own_data_folder(char path[PATH_MAX], struct error *err)
{
    char name[HOST_NAME_MAX + 8] = "rgma/";

    gethostname(name + strlen(name), HOST_NAME_MAX);
    return file_user_folder(path, "XDG_DATA_HOME", ".local/share", name, err);
}

uint64_t file_fingerprint(int folder, const char *name)
{
    struct stat file;

    if (fstatat(folder, name, &file, 0) < 0 || !S_ISREG(file.st_mode))
        return 0;
    return number_mix(number_mix(file.st_ino, (uint64_t)file.st_size),
                      (uint64_t)(file.st_ctim.tv_sec ^ file.st_ctim.tv_nsec << 32));
}

int file_installed(char path[PATH_MAX], const char *relative, struct error *err)
{
    char program[PATH_MAX];

    if (!realpath("/proc/self/exe", program))
        return error_system(err, "cannot find this program's own file");
    if (snprintf(path, PATH_MAX, "%s/%s", dirname(dirname(program)), relative) >= PATH_MAX)
        return error_set(err, "the installation's path is too long");
    if (access(path, F_OK) < 0)
        return error_system(err, "the installation is incomplete: %s", path);
    return 0;
}

void file_close(int fd)
{
    if (fd >= 0)
        close(fd);
}

int file_read_all(const char *path, struct buffer *out, struct error *err)
{
    enum { MAX_SIZE = 16 << 20 };
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    ssize_t count = -1;

    for (char block[4096];
         fd >= 0 && out->size <= MAX_SIZE && (count = read(fd, block, sizeof block)) > 0;)
        buffer_append(out, block, (size_t)count);

    int status = count < 0   ? error_system(err, "cannot read %s", path)
                 : count > 0 ? error_set(err, "%s is larger than %d MB", path, MAX_SIZE >> 20)
                             : 0;
    file_close(fd);
    buffer_text(out);
    return status < 0 ? -1 : buffer_check(out, err);
}

void file_occupy_standard_descriptors(int flags)
{
    int fd;

    while ((fd = open("/dev/null", O_RDWR | flags)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close(fd);
}

void file_allow_many_descriptors(void)
{
    struct rlimit descriptors;

    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
}

void file_publish(int fd)
{
    sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}
