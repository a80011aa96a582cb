/* Trace files and spools, through every reader. */
#include "grm/analysis/statistics.h"
#include "grm/cmd/command.h"
#include "grm/link/job.h"
#include "grm/merge/trace_file.h"
#include "grm/prove/scene.h"
#include "test/fuzz/target.h"

#include <sys/stat.h>

#define TRACE "t.grm"

/* A few bytes can stand for many rows, which would only slow the search. */
enum { MAX_ROWS = 3000 };

/* Only a large trace is sketched. */
static void sketch(struct scene *scene, struct buffer *out)
{
    size_t events = scene->trace->event_count;

    scene->trace->event_count <<= 24;
    scene_sketch(scene, &failure);
    scene->trace->event_count = events;
    scene_picture(scene, (struct picture_request){0, SECOND, 100, NULL}, out, &failure);
}

static void view(void)
{
    static atomic_bool never;
    struct scene *scene = calloc(1, sizeof *scene);
    struct buffer out = {0};

    REQUIRE(scene);
    if (scene_open(scene, TRACE, &failure) == 0) {
        sketch(scene, &out);
        while (!scene_is_final(scene))
            scene_advance(scene);
        scene_describe(scene, 0, &out);
        for (int64_t span = 1000; span < INT64_C(1) << 50; span <<= 13)
            scene_picture(scene, (struct picture_request){0, span, 100, NULL}, &out, &failure);

        int64_t origin = MIN(MAX(scene->origin, 0), INT64_MAX / 2);
        statistics_write(scene->trace, (struct stretch_of_time){origin, origin, origin + SECOND},
                         &never, &out, &failure);
    }
    scene_free(scene);
    free(scene);
    buffer_free(&out);
}

static void ask(const char *sql, bool follow)
{
    sql_print(TRACE, sql, &csv_format, follow, &failure);
}

/* The slow readers take turns. */
static void read_trace(size_t turn)
{
    static const char *const formats[] = {"otf2", "chrome", "svg", "sqlite"};
    struct options options = {.output = "out", .operands = (char *[]){TRACE, TRACE, NULL}};

    hang_command.run(&options);
    stream_command.run(&options);
    view();
    ask("SELECT * FROM Step", false);
    if (turn % 8 < COUNT_OF(formats)) {
        options.format_name = formats[turn % 8];
        export_command.run(&options);
    } else if (turn % 8 == 4) {
        diff_command.run(&options);
        ask("SELECT * FROM Message", true);
    } else {
        options.format = turn % 8 == 5 ? NULL : &json_format;
        report_command.run(&options);
    }
    folder_clear();
}

static size_t count_rows(struct input input)
{
    const char *end = input.bytes + input.size;
    size_t rows = 0;

    for (const char *at = input.bytes; (at = memmem(at, end - at, FRAME_MAGIC, FRAME_MAGIC_SIZE));
         at++) {
        struct frame *frame = frame_parse(at, end - at, &failure);

        rows += frame ? frame->rows : 0;
        frame_release(frame);
    }
    return rows;
}

/* Each further header starts a file of the spool. */
void fuzz_trace(struct input input)
{
    char name[80] = TRACE, *end = input.bytes + input.size;

    input_reseal(input);
    if (count_rows(input) > MAX_ROWS)
        return;
    mkdir(TRACE ".spool", 0700);
    for (char *at = input.bytes, *next; at < end; at = next) {
        next = memmem(at + 1, end - at - 1, TRACE_HEADER, strlen("\x89GRM"));
        next = next ? next : end;
        folder_put(name, (struct input){at, next - at});
        snprintf(name, sizeof name, TRACE ".spool/%016d-1-%td", 0, next - input.bytes);
    }
    read_trace(input.size);
}

static void end_frame(struct builder *builder, int table, struct buffer *out)
{
    struct frame *frame =
        builder->rows
            ? builder_finish(builder, (struct frame_label){.table = grm_table(table)->full_name},
                             COMPRESSION_NONE, &failure)
            : NULL;

    if (frame)
        buffer_append(out, frame->bytes, frame->size);
    frame_release(frame);
    builder_free(builder);
}

static void add_row(struct builder *builder, const struct table *table, char *fields)
{
    struct value row[UserEvent_COLUMNS + 2] = {value_text("job")};

    if (!builder->columns.count)
        REQUIRE(builder_add_table(builder, table, false, &failure) == 0 &&
                (table_find_column(table, MONITOR_COLUMN) >= 0 ||
                 builder_add_column(builder, MONITOR_COLUMN, VALUE_INTEGER, &failure) == 0) &&
                builder_add_column(builder, BATCH_COLUMN, VALUE_INTEGER, &failure) == 0);
    for (size_t i = 1; fields && i < builder->columns.count; i++) {
        const char *field = strsep(&fields, "|");
        enum value_type type = builder->columns.items[i].type;

        row[i] = !*field              ? value_null()
                 : type == VALUE_TEXT ? value_text(field)
                 : type == VALUE_REAL ? value_real(strtod(field, NULL))
                                      : value_integer(strtoll(field, NULL, 10));
    }
    REQUIRE(builder_add_row(builder, row, &failure) == 0);
}

/* A sound file with any rows, which gets further into the analysis. Each line has a table's name,
 * and its values after Job, between bars. Neighbours of one table share a frame. */
void fuzz_rows(struct input input)
{
    struct builder builder = {0};
    struct buffer file = {0};
    int last = -1;

    buffer_append(&file, TRACE_HEADER, TRACE_HEADER_SIZE);
    for (char *rest = input.bytes, *line; (line = strsep(&rest, "\n"));) {
        int table = grm_table_named(strsep(&line, "|"));

        if (table != last)
            end_frame(&builder, last, &file);
        if ((last = table) >= 0 && table < PUBLISHED_TABLE_COUNT)
            add_row(&builder, grm_table(table), line);
    }
    end_frame(&builder, last, &file);
    folder_put(TRACE, (struct input){file.data, file.size});
    buffer_free(&file);
    read_trace(input.size);
}
