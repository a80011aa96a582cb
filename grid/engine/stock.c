#include "grid/engine/stock.h"

#include "common/base/file.h"
#include "common/base/heap.h"
#include "common/base/number.h"

#include <dirent.h>
#include <fcntl.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define CACHE_SIZE ((int64_t)(4 * GIB))

static void name_file(struct stocked *file, const char *subject, struct fields digest)
{
    unsigned char own[DIGEST_SIZE] = {};

    HMAC(EVP_sha256(), subject, (int)strlen(subject), (const unsigned char *)digest.at, digest.size,
         own, NULL);
    for (size_t i = 0; i < sizeof own; i++)
        snprintf(file->name + 2 * i, 3, "%02x", own[i]);
}

/* The least recently used go. A guest that has one open keeps it. */
static void trim(int cache)
{
    struct dirent **entries = NULL;
    int count = scandirat(cache, ".", &entries, NULL, NULL);
    int64_t size = 0;
    heap by_age = {};

    for (int i = 0; i < count; i++) {
        struct stat file;

        if (fstatat(cache, entries[i]->d_name, &file, 0) == 0 && S_ISREG(file.st_mode) &&
            heap_push(&by_age,
                      (struct heap_item){file.st_mtime, (uint64_t)file.st_blocks * 512 + 4096,
                                         entries[i]->d_name}))
            size += file.st_blocks * 512 + 4096;
    }
    while (size > CACHE_SIZE) {
        struct heap_item oldest = heap_pop(&by_age);

        unlinkat(cache, oldest.data, 0);
        size -= (int64_t)oldest.tie;
    }
    while (count-- > 0)
        free(entries[count]);
    free((void *)entries);
    free(by_age.items);
}

/* It gets its name only when it is whole, and on disk. */
static int shelve(struct stock *self, size_t number, struct error *err)
{
    struct stocked *file = &self->files.items[number];
    unsigned char digest[DIGEST_SIZE] = {};
    struct file_entry entry;
    char path[40];

    EVP_DigestFinal_ex(file->upload, digest, NULL);
    EVP_MD_CTX_free(file->upload);
    file->upload = NULL;
    if (!file_entry_read((struct packet){.size = (uint32_t)file->entry.size, file->entry.data},
                         &entry) ||
        memcmp(digest, entry.digest.at, sizeof digest) != 0)
        return error_set(err, "a file changed while it was being uploaded");
    self->uploads--;
    snprintf(path, sizeof path, "/proc/self/fd/%d", self->fds.items[number]);
    trim(self->cache);
    if (fdatasync(self->fds.items[number]) == 0)
        linkat(AT_FDCWD, path, self->cache, file->name, AT_SYMLINK_FOLLOW);
    return 0;
}

static int begin_upload(struct stock *self, size_t number, struct error *err)
{
    struct stocked *file = &self->files.items[number];

    self->uploads++;
    if ((self->fds.items[number] = openat(self->cache, ".", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600)) <
        0)
        return error_system(err, "the engine cannot store a file");
    if (!(file->upload = EVP_MD_CTX_new()) || !EVP_DigestInit_ex(file->upload, EVP_sha256(), NULL))
        return error_no_memory(err);
    return file->missing ? 1 : shelve(self, number, err);
}

int stock_add(struct stock *stock, struct packet packet, struct error *err)
{
    struct file_entry entry;

    if (!file_entry_read(packet, &entry) || entry.digest.size != DIGEST_SIZE ||
        packet.size > 2 * PATH_MAX || stock->files.count == MAX_FILES)
        return error_set(err, "the list of files is malformed");
    if (entry.size > stock->room)
        return error_set(err, "the files are larger than the engine's disk for a task");
    stock->room -= entry.size;
    if (!ARRAY_RESERVE(stock->files, stock->files.count + 1) || !ARRAY_PUSH(stock->fds, -1))
        return error_no_memory(err);

    size_t number = stock->files.count++;
    struct stocked *file = &stock->files.items[number];
    struct stat kept;
    buffer_append(&file->entry, packet.payload, packet.size);
    name_file(file, stock->subject, entry.digest);
    if (buffer_check(&file->entry, err) < 0)
        return -1;

    int fd = openat(stock->cache, file->name, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && fstat(fd, &kept) == 0 && kept.st_size == entry.size) {
        futimens(fd, NULL);
        stock->fds.items[number] = fd;
        return 0;
    }
    file_close(fd);
    unlinkat(stock->cache, file->name, 0);
    file->missing = entry.size;
    return begin_upload(stock, number, err);
}

int stock_fill(struct stock *stock, struct packet packet, struct error *err)
{
    struct stocked *file =
        packet.task < stock->files.count ? &stock->files.items[packet.task] : NULL;

    if (!file || !file->upload || !packet.payload || packet.size > file->missing)
        return error_set(err, "the upload is malformed");
    if (file_write(stock->fds.items[packet.task], packet.payload, packet.size, err) < 0)
        return error_prefix(err, "the engine cannot store a file");
    EVP_DigestUpdate(file->upload, packet.payload, packet.size);
    return (file->missing -= packet.size) ? 0 : shelve(stock, packet.task, err);
}

void stock_free(struct stock *stock)
{
    for (size_t i = 0; i < stock->files.count; i++) {
        buffer_free(&stock->files.items[i].entry);
        EVP_MD_CTX_free(stock->files.items[i].upload);
        file_close(stock->fds.items[i]);
    }
    free(stock->files.items);
    free(stock->fds.items);
}
