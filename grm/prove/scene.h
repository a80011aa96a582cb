/* What PROVE knows of a trace: its index, kept up to date, and the two replies made from it.
 * Use it from one thread at a time. Times in replies are nanoseconds from the first event, which
 * a browser's numbers hold exactly for 104 days. */
#pragma once

#include "grm/merge/replay.h"
#include "grm/prove/index.h"

#include <limits.h>

struct scene {
    struct trace *trace;
    struct replay replay;
    struct index index;
    char folder[PATH_MAX];
    int64_t origin, edge; /* it shows the time between them; NONE before the first event */
    bool caught_up, failed;
    struct error failure;
};

/* Fills a zeroed scene. Free it even after a failure. Borrows `path`. */
int scene_open(struct scene *scene, const char *path, struct error *err);
void scene_free(struct scene *scene);

/* Indexes a few milliseconds' worth more. A failure is kept in the scene, for the page to show. */
void scene_advance(struct scene *scene);

static inline bool scene_is_final(const struct scene *scene)
{
    return scene->replay.ended || scene->failed;
}

/* JSON: the job, its processes, and the names from `first_name` on. */
void scene_describe(const struct scene *scene, size_t first_name, struct buffer *out);

/* Eight doubles for each thing to draw, as page/server.js reads them. */
int scene_picture(struct scene *scene, int64_t from, int64_t to, int64_t pixels, struct buffer *out,
                  struct error *err);
