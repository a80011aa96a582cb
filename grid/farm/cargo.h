/* The files that go with every task to its engine. A zeroed one has none. */
#pragma once

#include "common/base/array.h"
#include "grid/task/terms.h"
#include "grid/wire/stream.h"

#include <sys/stat.h>

struct cargo_file {
    char *name; /* in the task's folder */
    int fd;
    struct stat about;
    unsigned char digest[DIGEST_SIZE];
};

struct cargo {
    ARRAY(struct cargo_file) files;
    int64_t size;
    const char *architecture; /* that its program was built for, as uname names it; or NULL */
};

/* A path below the present folder keeps its folders, and any other only its last name. A folder
 * goes with all the files in it. */
int cargo_add(struct cargo *cargo, const char *path, struct error *err);
/* Adds the program, unless it is one of the system's that every engine has, and appends the name by
 * which a task runs it. errno says why it could not. */
int cargo_add_program(struct cargo *cargo, const char *command, struct buffer *name,
                      struct error *err);

/* One engine's side of it. A zeroed one has not begun. */
struct upload {
    bool is_announced;
    ARRAY(uint32_t) wanted;
    size_t done;
    int64_t offset;
};

void upload_announce(struct upload *upload, const struct cargo *cargo, struct stream *engine);
/* Sends what the engine has asked for, until the stream is full. */
int upload_continue(struct upload *upload, const struct cargo *cargo, struct stream *engine,
                    struct error *err);
