/* damage FILE SEED: flips a bit of the file, cuts it, or removes, zeroes or repeats a range, which
 * is often one of whole frames. It prints how many events are in the frames that it left whole, and
 * then what it did. */
#include "common/base/file.h"
#include "common/base/number.h"
#include "common/table/frame.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

enum harm { FLIP, CUT, REMOVE, ZERO, REPEAT, HARM_COUNT };

static struct buffer file;
static struct error err;
static uint64_t dice;

static size_t below(size_t limit)
{
    return (dice = number_mix(dice, 0)) % limit;
}

static size_t next_frame(size_t from)
{
    const char *found = memmem(file.data + from, file.size - from, FRAME_MAGIC, FRAME_MAGIC_SIZE);

    return found ? (size_t)(found - file.data) : file.size;
}

static size_t count_events_in(const struct buffer *damaged)
{
    size_t events = 0;

    for (size_t at = next_frame(0); at < file.size; at = next_frame(at + 1)) {
        struct frame *frame = frame_parse(file.data + at, file.size - at, &err);

        if (frame && !strcmp(frame->label.table, "grm.Event") &&
            memmem(damaged->data, damaged->size, frame->bytes, frame->size))
            events += frame->rows;
        frame_release(frame);
    }
    return events;
}

static void do_harm(enum harm harm, size_t from, size_t to, struct buffer *out)
{
    buffer_append(out, file.data, harm == CUT || harm == REMOVE ? from : to);
    if (harm == FLIP)
        ((uint8_t *)out->data)[from] ^= 1 << below(8);
    if (harm == ZERO)
        memset(out->data + from, 0, to - from);
    if (harm != CUT)
        buffer_append(out, file.data + (harm == REPEAT ? from : to),
                      file.size - (harm == REPEAT ? from : to));
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"flipped", "cut", "removed", "zeroed", "repeated"};
    static struct buffer damaged;

    if (argc != 3 || file_read_all(argv[1], &file, &err) < 0 || !file.size)
        return EXIT_FAILURE;
    dice = strtoull(argv[2], NULL, 10);

    enum harm harm = below(HARM_COUNT);
    size_t from = below(10) ? below(file.size) : below(MIN(file.size, 16));
    bool by_frames = below(2) && next_frame(from) < file.size;
    from = by_frames ? next_frame(from) : from;

    size_t to = from + 1 + below(1 + ((file.size - from - 1) >> below(10)));
    to = by_frames ? next_frame(to) : to;
    do_harm(harm, from, to, &damaged);
    printf("%zu %s from %zu to %zu\n", count_events_in(&damaged), names[harm], from, to);

    /* A reader waits for more of a trace that another host has just written. */
    int fd = open(argv[1], O_WRONLY | O_TRUNC);
    return file_write(fd, damaged.data, damaged.size, &err) < 0 ||
           futimens(fd, (struct timespec[]){{1, 0}, {1, 0}}) < 0;
}
