/* What a farm, an engine and a warden agree on. */
#pragma once

#include "grid/wire/fields.h"

/* The warden finds its engine at one descriptor, and the task's files at those after it. */
enum { WARDEN_SOCKET = 3, MAX_FILES = 500, DIGEST_SIZE = 32 };
#define CHUNK_SIZE ((size_t)192 << 10)

/* A task's folder is in memory, and counts towards that too. */
struct needs {
    int64_t cores, megabytes, disk_megabytes, seconds;
};

struct file_entry {
    const char *name;
    int64_t size, is_program;
    struct fields digest; /* empty for a result */
};

#define FILE_ENTRY "tiib"

/* False unless it is well formed, and its name leads to a place inside the folder. */
bool file_entry_read(struct packet packet, struct file_entry *entry);
bool file_name_is_inside(const char *name);

/* Makes the folders on the way to `name`, following no link. Returns the last, with *leaf set to
 * the rest of the name; or -1, with errno set. */
int file_open_parent(int folder, const char *name, const char **leaf);
