#include "grm/export/export.h"

#include <fcntl.h>
#include <unistd.h>

void export_progress(const char *what, double done)
{
    if (isatty(STDERR_FILENO))
        fprintf(stderr, done < 0 ? "\r\033[K" : "\r\033[K%s: %.0f%%", what, 100 * MIN(done, 1));
}

int export_replay(struct replay *replay, struct error *err)
{
    struct trace *trace = replay->merge.reader.trace;
    int status = 1;

    trace->finished = true; /* as far as this reading of it goes */
    for (size_t steps = 0; status > 0; steps++) {
        if (steps % (1 << 18) == 0)
            export_progress("events", (double)steps / (double)(trace->event_count + 1));
        status = replay_step(replay, err);
    }
    export_progress("", -1);
    return status;
}

FILE *export_open(const char *path, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");

    if (!file)
        error_system(err, "cannot write");
    return file;
}

void export_flush(FILE *file, struct buffer *text)
{
    if (text->size)
        fwrite(text->data, 1, text->size, file);
    text->size = 0;
}

int export_close(FILE *file, struct buffer *text, int status, struct error *err)
{
    export_flush(file, text);
    if ((ferror(file) | fclose(file)) && status == 0)
        status = error_system(err, "cannot write");
    if (status == 0)
        status = buffer_check(text, err);
    buffer_free(text);
    return status;
}
