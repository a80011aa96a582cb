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
    struct index sketch; /* of the rest, until the index has caught up; often empty */
    int64_t sketch_edge;
    char folder[PATH_MAX];
    int64_t origin, edge; /* it shows the time between them; NONE before the first event */
    size_t event_count;   /* indexed so far */
    bool caught_up, failed, is_from_cache;
    struct error failure;
};

/* Fills a zeroed scene. Free it even after a failure. Borrows `path`. */
int scene_open(struct scene *scene, const char *path, struct error *err);
void scene_free(struct scene *scene);

/* Lets a large trace be shown whole at once. Call it before the first advance. */
int scene_sketch(struct scene *scene, struct error *err);

/* Indexes a few milliseconds' worth more. A failure is kept in the scene, for the page to show. */
void scene_advance(struct scene *scene);

static inline bool scene_is_final(const struct scene *scene)
{
    return scene->replay.ended || scene->failed;
}

static inline double scene_progress(const struct scene *scene)
{
    return (double)scene->event_count / (double)(scene->trace->event_count + 1);
}

/* JSON: the job, its processes, and the names from `first_name` on. */
void scene_describe(const struct scene *scene, size_t first_name, struct buffer *out);

struct picture_request {
    int64_t from, to, pixels;
    const char *processes; /* a 0 or a 1 for each, by index; NULL for all */
};

/* One thing to draw, as page/server.js reads it. */
struct picture_item {
    double process, other, depth, name, site, start, length, amount, in_calls, count, detail;
};

int scene_picture(struct scene *scene, struct picture_request request, struct buffer *out,
                  struct error *err);
