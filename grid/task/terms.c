#include "grid/task/terms.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_name_is_inside(const char *name)
{
    for (const char *step = name;; step++) {
        size_t size = strcspn(step, "/");

        if (size > NAME_MAX || (size <= 2 && strspn(step, ".") >= size))
            return false;
        if (!*(step += size))
            return step - name < PATH_MAX;
    }
}

bool file_entry_read(struct packet packet, struct file_entry *entry)
{
    struct fields fields = fields_of(packet);

    return fields_read(&fields, FILE_ENTRY, &entry->name, &entry->size, &entry->is_program,
                       &entry->digest) &&
           entry->size >= 0 && file_name_is_inside(entry->name);
}

int file_open_parent(int folder, const char *name, const char **leaf)
{
    int fd = openat(folder, ".", O_PATH | O_DIRECTORY | O_CLOEXEC);

    for (const char *slash; fd >= 0 && (slash = strchr(name, '/')); name = slash + 1) {
        char step[NAME_MAX + 1];

        snprintf(step, sizeof step, "%.*s", (int)(slash - name), name);
        mkdirat(fd, step, 0777);

        int inner = openat(fd, step, O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        close(fd);
        fd = inner;
    }
    *leaf = name;
    return fd;
}
