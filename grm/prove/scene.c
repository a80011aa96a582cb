#include "grm/prove/scene.h"

#include "common/base/log.h"
#include "common/format/json.h"
#include "grm/merge/cache_folder.h"
#include "grm/prove/cache.h"
#include "grm/prove/sketch.h"
#include "grm/tables/calls.h"

#include <stdio.h>

enum { LEAST_SKETCHED_EVENTS = 2000000 };
enum { STEPS_AT_A_TIME = 50000, MAX_PICTURE_CELLS = 4000, MAX_MESSAGE_CELLS = 400 };

static struct lane_key lane_of(const struct block *block)
{
    return (struct lane_key){(int32_t)block->thread->process->index, (int32_t)block->thread->number,
                             (int32_t)block->depth};
}

static int64_t index_of(const struct name *name)
{
    return name ? (int64_t)name->index : -1;
}

static struct item item_of(const struct block *block, int64_t end)
{
    int64_t amount = end - block->start - block->outside;

    return (struct item){.start = block->start,
                         .length = end - block->start,
                         .name = index_of(block->name),
                         .site = index_of(block->site),
                         .detail = MAX(block->bytes, -1),
                         .amount = amount,
                         .in_calls = name_is_call(block->name) ? MAX(amount - block->inner, 0) : 0,
                         .count = block->calls};
}

static bool add(struct scene *scene, struct lane_key key, struct item item)
{
    scene->edge = MAX(scene->edge, item_last(&item));
    scene->failed = index_add(&scene->index, key, item, &scene->failure) < 0;
    return !scene->failed;
}

static bool add_block(void *scene, const struct block *block)
{
    return add(scene, lane_of(block), item_of(block, block->end));
}

static bool add_message(void *scene, const struct message *message)
{
    const struct message_end *send = &message->send, *receive = &message->receive;

    return !send->thread || !receive->thread ||
           add(scene,
               (struct lane_key){(int32_t)send->thread->process->index,
                                 (int32_t)receive->thread->process->index, LANE_MESSAGES},
               (struct item){.start = send->time,
                             .length = receive->time - send->time,
                             .name = index_of(send->site),
                             .site = index_of(receive->site),
                             .detail = MAX(message->channel.tag, -1),
                             .amount = MAX(send->bytes, 0)});
}

static bool note_event(void *context, const struct event *event)
{
    struct scene *scene = context;

    if (scene->origin == NONE)
        scene->origin = event->time;
    scene->edge = MAX(scene->edge, event->time);
    scene->event_count++;
    if (event->kind < EVENT_COUNTER)
        return true;

    static const int32_t lanes[] = {[EVENT_COUNTER] = LANE_COUNTER,
                                    [EVENT_MARK] = LANE_MARKS,
                                    [EVENT_LOST] = LANE_LOSSES,
                                    [EVENT_STALL] = LANE_STALLS};
    struct value value = event_value(event, Event_Value);
    return add(
        scene,
        (struct lane_key){(int32_t)event->thread->process->index,
                          (int32_t)(event->kind == EVENT_COUNTER ? index_of(event->name)
                                                                 : MAX(event->thread->number, 0)),
                          lanes[event->kind]},
        (struct item){.start = event->time,
                      .name = index_of(event->name),
                      .site = index_of(event->site),
                      .detail = word_from_real(value.type ? value.real : 0)});
}

int scene_open(struct scene *scene, const char *path, struct error *err)
{
    scene->origin = scene->edge = scene->sketch_edge = NONE;
    index_init(&scene->sketch, scene->folder, CACHE_SIZE_CAP);
    index_init(&scene->index, scene->folder, CACHE_SIZE_CAP);
    cache_find_folder(scene->folder);
    if (!(scene->trace = trace_open(path, log_warning, err)))
        return -1;
    replay_init(&scene->replay, scene->trace, MERGE_BY_CAUSE,
                (struct replay_listener){scene, note_event, add_block, .message = add_message});
    scene->is_from_cache = scene->caught_up = scene->replay.ended = cache_load(scene);
    return 0;
}

int scene_sketch(struct scene *scene, struct error *err)
{
    const struct trace *trace = scene->trace;

    if (scene->caught_up || trace->event_count < LEAST_SKETCHED_EVENTS)
        return 0;
    scene->origin = INT64_MAX;
    for (size_t i = 0; i < trace->places[TABLE_Event].count; i++)
        scene->origin = MIN(scene->origin, place_first_time(&trace->places[TABLE_Event].items[i]));
    scene->edge = scene->origin;
    scene->sketch_edge = trace->last_event;
    return sketch_make(&scene->sketch, scene->trace, scene->origin, err);
}

void scene_free(struct scene *scene)
{
    index_free(&scene->sketch);
    replay_free(&scene->replay);
    index_free(&scene->index);
    trace_close(scene->trace);
}

void scene_advance(struct scene *scene)
{
    struct error err;
    int status = scene->caught_up && trace_refresh(scene->trace, &err) < 0 ? -1 : 1;

    for (int i = 0; status > 0 && i < STEPS_AT_A_TIME; i++)
        status = replay_step(&scene->replay, &err);
    scene->caught_up = status == 0;
    if (status < 0 && !scene->failed)
        scene->failure = err;
    if ((scene->failed = status < 0))
        log_line("the view stops here: %s", scene->failure.message);
    if ((scene->caught_up || scene->failed) && scene->sketch_edge != NONE) {
        scene->sketch_edge = NONE;
        index_free(&scene->sketch);
        index_init(&scene->sketch, scene->folder, CACHE_SIZE_CAP);
    }
    if (scene->replay.ended)
        cache_save(scene);
    if (scene->caught_up && scene->origin != NONE && !scene->trace->finished)
        scene->edge = MAX(scene->edge, scene->trace->watermark);
}

static json_t *json_of_integer(int64_t integer)
{
    return integer == NONE ? json_null() : json_integer(integer);
}

static json_t *json_of_time(const struct scene *scene, int64_t time)
{
    return json_of_integer(time == NONE || scene->origin == NONE ? NONE : time - scene->origin);
}

static json_t *json_of_name(const struct name *name)
{
    return json_from_text(name ? name->text : NULL);
}

static json_t *describe_process(const struct scene *scene, const struct trace_process *process)
{
    return json_pack("{so so so so so so so so so}", "number", json_of_integer(process->number),
                     "world", json_of_integer(process->world), "rank",
                     json_of_integer(process->rank), "pid", json_of_integer(process->pid), "host",
                     json_of_name(process->host), "program", json_of_name(process->program),
                     "status", json_of_name(process->status), "start",
                     json_of_time(scene, process->start), "end", json_of_time(scene, process->end));
}

void scene_describe(const struct scene *scene, size_t first_name, struct buffer *out)
{
    const struct trace *trace = scene->trace;
    const struct latest_row *job = map_first(&trace->latest[TABLE_Job].rows);
    json_t *processes = json_array(), *names = json_array();

    MAP_EACH (struct trace_process, process, &trace->processes)
        out->failed |= json_array_append_new(processes, describe_process(scene, process)) < 0;
    MAP_EACH (struct name, name, &trace->names)
        out->failed |= name->index >= first_name &&
                       json_array_append_new(
                           names, json_pack("[os]", json_of_name(name),
                                            call_colour(name->text, (char[COLOUR_SIZE]){0}))) < 0;
    json_append(
        out,
        json_pack("{ss sf so so so so sI sI sb sb sb so so}", "origin",
                  value_spell(value_integer(MAX(scene->origin, 0)), (char[VALUE_SPELLING_SIZE]){0}),
                  "progress", scene_progress(scene), "command",
                  json_from_text(
                      job && job->values[Job_Command].type ? job->values[Job_Command].text : NULL),
                  "edge", json_of_time(scene, MAX(scene->edge, scene->sketch_edge)), "sketchedFrom",
                  json_of_time(scene, scene->sketch_edge == NONE ? NONE : scene->edge), "failure",
                  json_from_text(scene->failed ? scene->failure.message : NULL), "events",
                  (json_int_t)trace->event_count, "clockError", (json_int_t)trace->clock_error,
                  "onRequest", trace->is_on_request, "running", !trace->finished, "final",
                  scene_is_final(scene), "processes", processes, "names", names),
        0);
}

struct painter {
    const struct scene *scene;
    struct index *index;
    struct buffer *out;
    const char *processes;
    size_t process_count;
    bool of_messages; /* or of all the rest */
};

static bool is_wanted(const struct painter *painter, struct lane_key key)
{
    size_t own = (size_t)key.process, other = key.depth == LANE_MESSAGES ? (size_t)key.other : own;

    if ((key.depth == LANE_MESSAGES) != painter->of_messages)
        return false;
    return !painter->processes ||
           (own < painter->process_count && painter->processes[own] == '1') ||
           (other < painter->process_count && painter->processes[other] == '1');
}

static void put_item(const struct painter *painter, struct lane_key key, const struct item *item)
{
    struct picture_item fields = {key.process,
                                  key.other,
                                  key.depth,
                                  (double)item->name,
                                  (double)item->site,
                                  (double)(item->start - painter->scene->origin),
                                  (double)item->length,
                                  (double)item->amount,
                                  (double)item->in_calls,
                                  (double)item->count,
                                  key.depth < LANE_MESSAGES ? word_to_real(item->detail)
                                                            : (double)item->detail};

    if (is_wanted(painter, key))
        buffer_append(painter->out, &fields, sizeof fields);
}

static void put_indexed_item(void *context, const struct item *item)
{
    const struct painter *painter = context;
    struct item shown = *item;
    int64_t known =
        painter->index == &painter->scene->sketch ? painter->scene->edge - item->start : 0;

    if (known > 0) { /* the sketch begins where the index ends */
        double kept = 1 - (double)known / (double)item->length;

        shown.start += known;
        shown.length -= known;
        shown.amount = (int64_t)(kept * (double)item->amount);
        shown.in_calls = (int64_t)(kept * (double)item->in_calls);
    }
    put_item(painter, painter->index->keys.items[item->lane], &shown);
}

static void put_open_blocks(const struct painter *painter, int64_t to)
{
    const struct scene *scene = painter->scene;

    for (size_t i = 0; i < scene->replay.blocks.stacks.count; i++) {
        const block_stack *stack = &scene->replay.blocks.stacks.items[i];

        for (size_t depth = 0; depth < stack->count && stack->items[depth].start <= to; depth++) {
            const struct block *block = &stack->items[depth];
            int64_t death = block->thread->process->end;
            struct item item =
                item_of(block, death == NONE ? scene->edge : MIN(death, scene->edge));

            put_item(painter, lane_of(block), &item);
        }
    }
}

/* With many lanes, each gets fewer cells than there are pixels. A level has up to four times as
 * many as were asked for. */
static int put_lanes(struct painter *painter, struct picture_request request, int64_t from,
                     struct error *err)
{
    struct index *index = painter->index;
    double lanes = 1;

    for (size_t i = 0; i < index->keys.count; i++)
        lanes += is_wanted(painter, index->keys.items[i]);

    double cells =
        MIN((double)request.pixels / 4,
            MAX((painter->of_messages ? MAX_MESSAGE_CELLS : MAX_PICTURE_CELLS) / lanes, 2));
    return index_visit(index, index_level_for(index, (double)(request.to - request.from) / cells),
                       from, painter->scene->origin + request.to, put_indexed_item, painter, err);
}

static int paint(struct scene *scene, struct picture_request request, struct buffer *out,
                 struct error *err)
{
    struct painter painter = {scene,
                              &scene->sketch,
                              out,
                              request.processes,
                              request.processes ? strlen(request.processes) : 0,
                              false};

    if (scene->origin == NONE)
        return 0;

    int64_t from = scene->origin + request.from;
    if (put_lanes(&painter, request, MAX(from, scene->edge), err) < 0)
        return -1;
    painter.index = &scene->index;
    put_open_blocks(&painter, scene->origin + request.to);
    if (put_lanes(&painter, request, from, err) < 0)
        return -1;
    painter.of_messages = true;
    return put_lanes(&painter, request, from, err);
}

static void index_again(struct scene *scene)
{
    index_free(&scene->index);
    index_init(&scene->index, scene->folder, CACHE_SIZE_CAP);
    scene->origin = scene->edge = NONE;
    scene->event_count = 0;
    scene->is_from_cache = scene->caught_up = scene->replay.ended = false;
    while (!scene_is_final(scene))
        scene_advance(scene);
}

/* A cached index is too large to check beforehand, so damage shows only when it is drawn. */
int scene_picture(struct scene *scene, struct picture_request request, struct buffer *out,
                  struct error *err)
{
    size_t start = out->size;
    int status = paint(scene, request, out, err);

    if (status == 0 || !scene->is_from_cache)
        return status;
    index_again(scene);
    out->size = start;
    return paint(scene, request, out, err);
}
