/* Reads a trace file's frames in order. It steps over damage, and waits at an unfinished frame. */
#pragma once

#include "common/table/frame.h"

/* Start with it zeroed but for `fd`. */
struct frame_reader {
    int fd;
    int64_t offset;        /* of the next frame */
    int64_t damaged_bytes; /* stepped over so far */
    size_t checked_in_vain;
    bool is_doubtful; /* its header is wrong, and no frame has been found yet */
    int64_t buffer_offset;
    bool is_remote;      /* set it if another host writes the file */
    int64_t stuck_since; /* at what looks like damage, or 0 */
    struct buffer buffer;
};

/* Gives the frame that ends at the new reader->offset. Returns 1, 0 if no whole frame is left, or
 * -1. Unless the file is `growing`, a frame that runs past its end may be one with a damaged size,
 * so the search goes on inside it. */
int frame_reader_next(struct frame_reader *reader, bool growing, struct frame **frame,
                      struct error *err);
/* Lets go of its memory until the next frame is asked for. */
void frame_reader_rest(struct frame_reader *reader);
