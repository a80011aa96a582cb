/* The whole run as one picture, drawn from PROVE's index. */
#include "common/base/text.h"
#include "grm/analysis/words.h"
#include "grm/export/export.h"
#include "grm/prove/scene.h"
#include "grm/tables/calls.h"

enum {
    LEFT = 90,
    TOP = 24,
    WIDTH = 1100,
    MAX_HEIGHT = 1000,
    MAX_ARROWS = 400,
    TICKS = 8,
    LEGEND_NAMES = 12
};

struct drawing {
    struct scene scene;
    struct buffer *out;
    double scale, row_height;
    size_t *rows;              /* by process index */
    const struct name **names; /* by index */
    double *times;             /* the same */
};

static void put_labels(struct drawing *self, process_list *processes)
{
    int64_t span = self->scene.edge - self->scene.origin;
    size_t step = (size_t)(13 / self->row_height) + 1;

    if (processes->count)
        qsort((void *)processes->items, processes->count, sizeof *processes->items,
              trace_compare_ranks);
    for (size_t i = 0; i < processes->count; i++) {
        self->rows[processes->items[i]->index] = i;
        if (i % step == 0)
            buffer_printf(self->out, "<text x=\"4\" y=\"%.1f\">%s</text>\n",
                          TOP + ((double)i + 0.5) * self->row_height + 4,
                          say_process(processes->items[i]).text);
    }
    for (int i = 0; i < TICKS; i++)
        buffer_printf(
            self->out,
            "<path d=\"M%d 6v%d\" stroke=\"#aab3c0\"/><text x=\"%d\" y=\"16\">%s</text>\n",
            LEFT + i * WIDTH / TICKS, TOP - 6, LEFT + i * WIDTH / TICKS + 4,
            say_duration(span / TICKS * i).text);
}

static double top_of(const struct drawing *self, double process)
{
    return TOP + (double)self->rows[(size_t)process] * self->row_height;
}

static void put_block(struct drawing *self, const struct picture_item *item)
{
    const char *name = item->name < 0 ? "" : self->names[(size_t)item->name]->text;
    double band = self->row_height * 0.8, height = band / (1 + item->depth * 0.4),
           width = item->length * self->scale;
    double share = (item->length ? item->amount / item->length : 1) * MIN(width / 0.5, 1);

    if (item->name >= 0)
        self->times[(size_t)item->name] += item->amount;
    buffer_printf(self->out,
                  "<rect x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" height=\"%.1f\" fill=\"%s\" "
                  "opacity=\"%.2f\"/>\n",
                  LEFT + item->start * self->scale,
                  top_of(self, item->process) + self->row_height * 0.9 - height, MAX(width, 0.5),
                  height, call_colour(name, (char[COLOUR_SIZE]){0}), MIN(0.2 + share, 1));
}

static int compare_depths(const void *a, const void *b)
{
    return (int)(((const struct picture_item *)a)->depth - ((const struct picture_item *)b)->depth);
}

/* Only each process's first thread is drawn, and a sample of the messages. */
static void put_items(struct drawing *self, struct picture_item *items, size_t count)
{
    size_t arrows = 0, seen = 0;

    if (count)
        qsort(items, count, sizeof *items, compare_depths);
    for (size_t i = 0; i < count; i++) {
        arrows += items[i].depth == LANE_MESSAGES;
        if (items[i].depth >= 0 && items[i].other == 0)
            put_block(self, &items[i]);
    }
    for (const struct picture_item *item = items; item < items + count; item++)
        if (item->depth == LANE_MESSAGES && number_mix(0, seen++) % (arrows / MAX_ARROWS + 1) == 0)
            buffer_printf(self->out,
                          "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"#1c2430\" opacity=\".5\" "
                          "marker-end=\"url(#tip)\"/>\n",
                          LEFT + item->start * self->scale,
                          top_of(self, item->process) + self->row_height / 2,
                          LEFT + (item->start + item->length) * self->scale,
                          top_of(self, item->other) + self->row_height / 2);
}

static void put_legend(struct drawing *self, double top)
{
    for (int i = 0; i < LEGEND_NAMES; i++) {
        size_t most = 0, count = self->scene.trace->names.count;
        int x = LEFT + i % 6 * WIDTH / 6, y = (int)top + i / 6 * 18;
        char brief[24];

        for (size_t k = 0; k < count; k++)
            most = self->times[k] > self->times[most] ? k : most;
        if (!count || !self->times[most])
            return;
        self->times[most] = 0;
        snprintf(brief, sizeof brief, "%s", self->names[most]->text);
        buffer_printf(self->out,
                      "<rect x=\"%d\" y=\"%d\" width=\"10\" height=\"10\" fill=\"%s\"/><text "
                      "x=\"%d\" y=\"%d\">",
                      x, y, call_colour(self->names[most]->text, (char[COLOUR_SIZE]){0}), x + 14,
                      y + 10);
        text_append_markup(self->out, brief);
        buffer_append_text(self->out, "</text>\n");
    }
}

static int draw(struct drawing *self, struct error *err)
{
    struct scene *scene = &self->scene;
    int64_t span = scene->origin == NONE ? 1 : MAX(scene->edge - scene->origin, 1);
    double rows = (double)MAX(scene->trace->processes.count, 1);
    process_list processes = {0};
    struct buffer picture = {0};

    self->scale = WIDTH / (double)span;
    self->row_height = MIN(MAX_HEIGHT / rows, 40);
    MAP_EACH (struct name, name, &scene->trace->names)
        self->names[name->index] = name;
    MAP_EACH (struct trace_process, process, &scene->trace->processes)
        self->out->failed |= !ARRAY_PUSH(processes, process);

    int status =
        scene_picture(scene, (struct picture_request){0, span, WIDTH, NULL}, &picture, err);
    buffer_printf(self->out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %.0f\" "
                  "font-family=\"sans-serif\" font-size=\"12\" "
                  "fill=\"#1c2430\"><marker id=\"tip\" viewBox=\"0 0 6 6\" refX=\"6\" refY=\"3\" "
                  "markerWidth=\"6\" markerHeight=\"6\" "
                  "orient=\"auto\"><path d=\"M0 0L6 3L0 6\"/></marker><rect width=\"100%%\" "
                  "height=\"100%%\" fill=\"white\"/>\n",
                  LEFT + WIDTH + 10, TOP + rows * self->row_height + 50);
    put_labels(self, &processes);
    put_items(self, (struct picture_item *)picture.data,
              picture.size / sizeof(struct picture_item));
    put_legend(self, TOP + rows * self->row_height + 10);
    buffer_append_text(self->out, "</svg>\n");
    self->out->failed |= picture.failed;
    buffer_free(&picture);
    free((void *)processes.items);
    return status;
}

int svg_append(const char *trace_path, struct buffer *out, struct error *err)
{
    struct drawing self = {.out = out};
    struct scene *scene = &self.scene;
    int status = scene_open(scene, trace_path, err);

    for (; status == 0 && !scene->caught_up && !scene->failed; scene_advance(scene))
        export_progress("drawing", scene_progress(scene));
    export_progress("", -1);
    if (status == 0 && scene->failed)
        status = error_set(err, "%s", scene->failure.message);
    if (status == 0) {
        self.rows = calloc(scene->trace->processes.count + 1, sizeof *self.rows);
        self.names = calloc(scene->trace->names.count + 1, sizeof *self.names);
        self.times = calloc(scene->trace->names.count + 1, sizeof *self.times);
        status = self.rows && self.names && self.times ? draw(&self, err) : error_no_memory(err);
    }
    free(self.rows);
    free((void *)self.names);
    free(self.times);
    scene_free(scene);
    return status;
}

int export_svg(struct trace *trace, const char *path, struct error *err)
{
    FILE *file = export_open(path, err);
    struct buffer text = {0};

    return file ? export_close(file, &text, svg_append(trace->path, &text, err), err) : -1;
}
