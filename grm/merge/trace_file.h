/* A trace file is a short header, then frames as they arrived. Its writer holds a lock on it,
 * which tells a file that is still growing from one whose writer was killed. */
#pragma once

#include "common/base/buffer.h"

#include <limits.h>

/* The last byte is the version. The line ends show whether a transfer took the file for text. */
#define TRACE_HEADER "\x89GRM\r\n\n\x01"
#define TRACE_HEADER_SIZE 8
/* The last frame has the frame_digest() of all before it in this column. In a frame that ends one
 * of a job's commands and is not the last, it is NULL. */
#define DIGEST_COLUMN "Digest"

struct trace_output {
    int fd;
    char path[PATH_MAX]; /* by which to read it */
    bool created;
};

/* Opens and locks the file, but leaves what it holds. It must be new unless `overwrite`. */
int trace_output_open(struct trace_output *output, const char *path, bool overwrite,
                      struct error *err);
/* Empties the file, and writes the header. */
int trace_output_begin(struct trace_output *output, struct error *err);
/* Tells readers that nothing more will come. */
void trace_output_unlock(const struct trace_output *output);
/* For a trace that never began: removes the file if it is new. */
void trace_output_abandon(struct trace_output *output);

bool trace_file_has_writer(int fd);
