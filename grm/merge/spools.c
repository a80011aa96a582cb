#include "grm/merge/spools.h"

#include "common/base/file.h"
#include "common/table/batch.h"

#include <dirent.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

struct spool_file {
    struct frame_reader reader;
    struct frame *waiting; /* the last that was read, if it has not been visited */
    bool is_wanted, is_judged;
    struct error failure; /* of the last attempt to read it; its message is empty for none */
    char name[];
};

static bool is_spool_name(const char *name)
{
    return strspn(name, "0123456789abcdef") == 16 &&
           fnmatch("*-+([0-9])-+([0-9])", name, FNM_EXTMATCH) == 0;
}

/* Opening a file again has NFS look for its new size. */
static int look_at(struct spools *spools, int folder, const char *name, struct error *err)
{
    size_t size = strlen(name) + 1;
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat about;

    if (fd < 0)
        return errno == EMFILE ? error_system(err, "cannot read %s", spools->folder) : 0;
    if (map_find(&spools->files, name, size) || fstat(fd, &about) < 0 || !S_ISREG(about.st_mode) ||
        about.st_uid != spools->owner)
        return close(fd);

    struct spool_file *file = map_obtain(&spools->files, name, size, sizeof *file + size);
    if (!file) {
        close(fd);
        return error_no_memory(err);
    }
    file->reader = (struct frame_reader){fd, .is_remote = true};
    memcpy(file->name, name, size);
    return 0;
}

static int look(struct spools *spools, struct error *err)
{
    DIR *folder = opendir(spools->folder);
    int status = 0;

    for (const struct dirent *entry; status == 0 && folder && (entry = readdir(folder));)
        if (is_spool_name(entry->d_name))
            status = look_at(spools, dirfd(folder), entry->d_name, err);
    if (folder)
        closedir(folder);
    return status;
}

static bool is_of_job(struct frame *frame, const char *job)
{
    struct batch batch = {0};
    struct error err;
    bool is = frame->rows && frame->column_count && batch_load(&batch, frame, NULL, &err) == 0 &&
              batch_column(&batch, 0, &err) && batch_value(&batch, 0, 0).type == VALUE_TEXT &&
              !strcmp(batch_value(&batch, 0, 0).text, job);

    batch_free(&batch);
    return is;
}

struct reading {
    const struct ledger *ledger;
    bool final;
    spool_visitor *visit;
    void *context;
};

static bool read_frame(struct spool_file *file, bool final)
{
    int status = frame_reader_next(&file->reader, !final, &file->waiting, &file->failure);

    if (status >= 0)
        *file->failure.message = '\0';
    return status > 0;
}

/* Returns whether it visited any, or -1. */
static int read_file(struct spools *spools, struct spool_file *file, struct reading reading,
                     struct error *err)
{
    int status = 0;

    while (status >= 0 && (file->is_wanted || !file->is_judged) &&
           (file->waiting || read_frame(file, reading.final))) {
        if (!file->is_judged)
            file->is_wanted = !spools->job || is_of_job(file->waiting, spools->job);
        file->is_judged = true;

        int64_t gap = file->is_wanted ? ledger_gap(reading.ledger, file->waiting) : -1;
        if (gap > 0 && !reading.final)
            break;
        if (gap >= 0)
            status = reading.visit(reading.context, file->waiting, &file->reader, err) < 0 ? -1 : 1;
        frame_release(file->waiting);
        file->waiting = NULL;
    }
    frame_reader_rest(&file->reader);
    return status;
}

int spools_read(struct spools *spools, const struct ledger *ledger, bool final,
                spool_visitor *visit, void *context, struct error *err)
{
    int found = look(spools, err) < 0 ? -1 : 1;

    for (struct reading reading = {ledger, false, visit, context}; found > 0;) {
        found = 0;
        MAP_EACH (struct spool_file, file, &spools->files)
            if ((found |= read_file(spools, file, reading, err)) < 0)
                return -1;
        if (!found && final && !reading.final) {
            reading.final = true;
            found = 1;
        }
    }
    return found;
}

void spools_describe_damage(const struct spools *spools, spool_warner *warn, void *context)
{
    MAP_EACH (struct spool_file, file, &spools->files) {
        int64_t unread = MAX(lseek(file->reader.fd, 0, SEEK_END) - file->reader.offset, 0);
        struct error warning = file->failure;

        if (file->is_judged && (!file->is_wanted || unread + file->reader.damaged_bytes == 0))
            continue;
        if (*warning.message)
            error_add_context(&warning, "%s/%s is left out", spools->folder, file->name);
        else if (!file->is_judged)
            error_set(&warning, "%s/%s has no whole frame", spools->folder, file->name);
        else
            error_set(&warning, "%s/%s is damaged or cut off: the rows in %lld bytes are missing",
                      spools->folder, file->name, (long long)(file->reader.damaged_bytes + unread));
        warn(context, warning.message);
    }
}

void spools_remove(struct spools *spools)
{
    int folder = open(spools->folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

    MAP_EACH (struct spool_file, file, &spools->files)
        if (file->is_wanted && !file->waiting &&
            lseek(file->reader.fd, 0, SEEK_END) == file->reader.offset)
            unlinkat(folder, file->name, 0);
    file_close(folder);
    rmdir(spools->folder);
}

void spools_remove_earlier(const struct spools *spools, int64_t run)
{
    DIR *folder = opendir(spools->folder);
    char own[32];

    if (!folder)
        return;
    snprintf(own, sizeof own, SPOOL_RUN_FORMAT, (unsigned long long)run);
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (is_spool_name(entry->d_name) && strncmp(entry->d_name, own, strlen(own)) != 0)
            unlinkat(dirfd(folder), entry->d_name, 0);
    closedir(folder);
}

void spools_free(struct spools *spools)
{
    MAP_EACH (struct spool_file, file, &spools->files) {
        frame_release(file->waiting);
        buffer_free(&file->reader.buffer);
        close(file->reader.fd);
    }
    map_free(&spools->files);
}
