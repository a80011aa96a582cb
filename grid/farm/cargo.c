#include "grid/farm/cargo.h"

#include "common/base/file.h"
#include "common/base/number.h"

#include <elf.h>
#include <fcntl.h>
#include <fts.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <unistd.h>

static char chunk[CHUNK_SIZE];

static const char *name_inside(const char *path)
{
    while (!strncmp(path, "./", 2))
        path += 2;
    return file_name_is_inside(path) ? path : basename(path);
}

static int read_chunk(const struct cargo_file *file, int64_t offset, size_t *size,
                      struct error *err)
{
    struct stat now;

    *size = MIN((size_t)(file->about.st_size - offset), sizeof chunk);
    if (fstat(file->fd, &now) < 0 || now.st_size != file->about.st_size ||
        memcmp(&now.st_mtim, &file->about.st_mtim, sizeof now.st_mtim) != 0)
        return error_set(err, "%s has changed since it was submitted", file->name);
    return file_read_at(file->fd, chunk, *size, offset, err) < 0
               ? error_prefix(err, "%s", file->name)
               : 0;
}

static int digest(struct cargo_file *file, struct error *err)
{
    EVP_MD_CTX *hash = EVP_MD_CTX_new();
    int status = hash && EVP_DigestInit_ex(hash, EVP_sha256(), NULL) ? 0 : error_no_memory(err);

    for (size_t size, done = 0; status == 0 && done < (size_t)file->about.st_size; done += size)
        if ((status = read_chunk(file, (int64_t)done, &size, err)) == 0)
            EVP_DigestUpdate(hash, chunk, size);
    if (status == 0)
        EVP_DigestFinal_ex(hash, file->digest, NULL);
    EVP_MD_CTX_free(hash);
    return status;
}

static int add_file(struct cargo *self, const char *path, const char *name, struct error *err)
{
    struct cargo_file file = {.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};

    if (file.fd < 0 || fstat(file.fd, &file.about) < 0)
        return error_system(err, "cannot read %s", path);
    if (!S_ISREG(file.about.st_mode) || !file_name_is_inside(name))
        return error_set(err, "%s is not a regular file", path);
    for (size_t i = 0; i < self->files.count; i++) {
        const struct cargo_file *other = &self->files.items[i];

        if (strcmp(other->name, name) != 0)
            continue;
        close(file.fd);
        return other->about.st_ino == file.about.st_ino && other->about.st_dev == file.about.st_dev
                   ? 0
                   : error_set(err, "two files would be called %s in the task's folder", name);
    }
    if (self->files.count == MAX_FILES)
        return error_set(err, "a task takes at most %d files; put them in an archive", MAX_FILES);
    if (!ARRAY_PUSH(self->files, file) ||
        !(self->files.items[self->files.count - 1].name = strdup(name)))
        return error_no_memory(err);
    self->size += file.about.st_size;
    return digest(&self->files.items[self->files.count - 1], err);
}

int cargo_add(struct cargo *cargo, const char *path, struct error *err)
{
    char top[PATH_MAX];
    size_t size = (size_t)snprintf(top, sizeof top, "%s", path);

    while (size > 1 && size < sizeof top && top[size - 1] == '/')
        top[--size] = '\0';

    size_t skipped = (size_t)(name_inside(top) - top);
    FTS *walk = fts_open((char *[]){top, NULL}, FTS_LOGICAL, NULL);
    int status = walk ? 0 : error_system(err, "cannot read %s", path);
    for (FTSENT *entry; status == 0 && (entry = fts_read(walk));)
        if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            status = add_file(cargo, entry->fts_path, name_inside(entry->fts_path + skipped), err);
    if (walk)
        fts_close(walk);
    return status;
}

static const char *architecture_of(const char *path)
{
    Elf64_Ehdr head = {};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    file_read_at(fd, &head, sizeof head, 0, &(struct error){});
    file_close(fd);
    return memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 ? NULL
           : head.e_machine == EM_X86_64              ? "x86_64"
           : head.e_machine == EM_AARCH64             ? "aarch64"
                                                      : NULL;
}

/* As a shell would find it, and then in the present folder. */
static bool find_program(const char *command, char path[PATH_MAX])
{
    const char *folders = strchr(command, '/') ? NULL : getenv("PATH");
    struct stat file;

    for (size_t size; folders && *folders; folders += size + (folders[size] == ':')) {
        size = strcspn(folders, ":");
        snprintf(path, PATH_MAX, "%.*s/%s", (int)size, folders, command);
        if (size && access(path, X_OK) == 0 && stat(path, &file) == 0 && S_ISREG(file.st_mode))
            return true;
    }
    snprintf(path, PATH_MAX, "%s", command);
    return access(path, X_OK) == 0;
}

int cargo_add_program(struct cargo *cargo, const char *command, struct buffer *name,
                      struct error *err)
{
    char path[PATH_MAX];

    if (!find_program(command, path))
        return error_system(err, "cannot run %s", command);
    if (!strncmp(path, "/usr/bin/", 9) || !strncmp(path, "/bin/", 5) ||
        !strcmp(command, "rgma-grid")) {
        buffer_append_text(name, command);
        return 0;
    }
    buffer_printf(name, "./%s", name_inside(path));
    cargo->architecture = architecture_of(path);
    return add_file(cargo, path, name_inside(path), err);
}

void upload_announce(struct upload *upload, const struct cargo *cargo, struct stream *engine)
{
    for (size_t i = 0; !upload->is_announced && i < cargo->files.count; i++) {
        const struct cargo_file *file = &cargo->files.items[i];

        stream_say(engine, PACKET_FILE, 0, FILE_ENTRY, file->name, (int64_t)file->about.st_size,
                   (int64_t)!!(file->about.st_mode & S_IXUSR),
                   (struct fields){(const char *)file->digest, sizeof file->digest});
    }
    upload->is_announced = true;
}

int upload_continue(struct upload *upload, const struct cargo *cargo, struct stream *engine,
                    struct error *err)
{
    while (upload->done < upload->wanted.count && !stream_is_full(engine)) {
        uint32_t number = upload->wanted.items[upload->done];
        const struct cargo_file *file = &cargo->files.items[number];
        size_t size;

        if (read_chunk(file, upload->offset, &size, err) < 0)
            return -1;
        stream_send(engine, (struct packet){0, number, PACKET_CHUNK, (uint32_t)size, chunk});
        if ((upload->offset += (int64_t)size) == file->about.st_size) {
            upload->done++;
            upload->offset = 0;
        }
    }
    return 0;
}
