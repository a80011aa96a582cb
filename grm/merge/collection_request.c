#include "grm/merge/collection_request.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define REQUEST_NAME "collect"

struct path {
    char text[PATH_MAX + sizeof REQUEST_NAME];
};

static struct path request_in(const char *spool)
{
    struct path path;

    snprintf(path.text, sizeof path.text, "%s/" REQUEST_NAME, spool);
    return path;
}

int collection_ask(const char *spool, struct error *err)
{
    mkdir(spool, 0700);

    int fd = open(request_in(spool).text, O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    return fd < 0 ? error_system(err, "cannot write in %s", spool) : close(fd);
}

/* Opening the folder has NFS look at it again. */
bool collection_is_asked(const char *spool)
{
    DIR *folder = opendir(spool);
    bool is_asked = folder && faccessat(dirfd(folder), REQUEST_NAME, F_OK, 0) == 0;

    if (folder)
        closedir(folder);
    return is_asked;
}

void collection_answer(const char *spool)
{
    unlink(request_in(spool).text);
    rmdir(spool);
}
