/* A program that writes anything into its arena. The monitor must go on, and make sound frames.
 *
 * The first byte of each part of the input says what to do with the rest:
 *
 *     0 to 3   append it to that ring      4   the same to ring 0, many times
 *     d        append it as a definition   s   sweep
 *     w        write it at a place that its first three bytes give
 */
#include "common/base/file.h"
#include "grm/merge/replay.h"
#include "grm/merge/trace_file.h"
#include "grm/monitor/process.h"
#include "test/fuzz/target.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { RINGS = 4, MAX_PART = 1024, REPEATS = 1000, MAX_SWEEPS = 20 };

/* The program's side. It keeps its own account, so as not to be misled by what it has broken. */
struct writer {
    char *base;
    struct arena_layout layout;
    size_t definitions_size, next_chunk, ring_count, heads[RINGS];
};

static void take_chunk(struct writer *writer, size_t ring)
{
    writer->heads[ring] = writer->next_chunk + sizeof(struct chunk);
    writer->next_chunk += CHUNK_SIZE;
}

static void append(struct writer *writer, size_t number, struct input body)
{
    struct ring *rings = (struct ring *)(writer->base + writer->layout.rings);
    size_t *head = &writer->heads[number];

    while (writer->ring_count <= number) {
        rings[writer->ring_count].first_chunk = writer->next_chunk;
        take_chunk(writer, writer->ring_count);
        rings[writer->ring_count].head = writer->base + writer->heads[writer->ring_count];
        ((struct arena_header *)writer->base)->ring_count = (uint32_t)++writer->ring_count;
    }
    if (*head % CHUNK_SIZE + MAX_PART + sizeof(struct record) >= CHUNK_SIZE) {
        *(struct record *)(writer->base + *head) =
            (struct record){writer->next_chunk, RECORD_JUMP, 0};
        take_chunk(writer, number);
    }
    memcpy(writer->base + *head, body.bytes, body.size);
    rings[number].head = writer->base + (*head += roundup(body.size, 8));
}

static void define(struct writer *writer, struct input body)
{
    char *at = writer->base + writer->layout.definitions + writer->definitions_size;
    uint32_t size = roundup(MAX(body.size, sizeof(struct definition)), 8);

    memcpy(memcpy(at, body.bytes, body.size), &size, sizeof size);
    ((struct arena_header *)writer->base)->definitions_size = writer->definitions_size += size;
}

static void write_part(struct writer *writer, char what, struct input body)
{
    const size_t areas[] = {0, writer->layout.rings, writer->layout.definitions,
                            writer->layout.chunks};
    const uint8_t *place = (const uint8_t *)body.bytes;

    if (what == 'd')
        define(writer, body);
    else if (what == 'w' && body.size > 3)
        memcpy(writer->base + areas[place[0] % 4] + place[1] + 256 * place[2], place + 3,
               body.size - 3);
    for (int i = what == '4' ? REPEATS : what >= '0' && what < '4'; i > 0; i--)
        append(writer, (size_t)(what - '0') % RINGS, body);
}

static struct process *attach(struct writer *writer)
{
    int memfd = memfd_create("arena", MFD_ALLOW_SEALING);

    REQUIRE(ftruncate(memfd, ARENA_MAX_SIZE) == 0 && fcntl(memfd, F_ADD_SEALS, F_SEAL_SHRINK) == 0);
    writer->base = mmap(NULL, ARENA_MAX_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, memfd, 0);
    REQUIRE(writer->base != MAP_FAILED);
    writer->layout = arena_layout(ARENA_MAX_SIZE);
    writer->next_chunk = writer->layout.chunks;
    *(struct arena_header *)writer->base =
        (struct arena_header){ARENA_MAGIC, .address = (uintptr_t)writer->base};
    return process_attach(memfd, dup(memfd), &failure);
}

/* A module that libdw can read, and that no process can have loaded. */
static void offer_object_file(void)
{
    char path[PATH_MAX];

    REQUIRE(file_installed(path, "obj/common/base/heap.o", &failure) == 0 &&
            (symlink(path, "object") == 0 || errno == EEXIST));
}

static void sweep(struct process *process, struct timebase *timebase)
{
    bool more = true;

    for (int i = 0; more && i < MAX_SWEEPS; i++) {
        more = false;
        process_look(process);
        process_drain(process, timebase_sample(timebase), &more);
    }
    process_publish_state(process);
}

static void refuse_loss(const char *warning)
{
    error_set(&failure, "%s", warning);
    REQUIRE(!strstr(warning, "left out"));
}

static void read_back(const frame_list *frames)
{
    struct buffer file = {0};
    struct batch batch = {0};
    struct replay replay;

    for (size_t i = 0; i < frames->count; i++)
        REQUIRE(batch_load(&batch, frames->items[i], NULL, &failure) == 0 &&
                batch_decode_all(&batch, &failure) == 0);
    buffer_append(&file, TRACE_HEADER, TRACE_HEADER_SIZE);
    frame_list_append_bytes(frames, &file);
    folder_put("t.grm", (struct input){file.data, file.size});

    struct trace *trace = trace_open("t.grm", refuse_loss, &failure);
    REQUIRE(trace);
    replay_init(&replay, trace, MERGE_BY_THREAD, (struct replay_listener){0});
    REQUIRE(replay_run(&replay, &failure) == 0);
    replay_free(&replay);
    trace_close(trace);
    batch_free(&batch);
    buffer_free(&file);
}

/* The courier has no thread, so its frames stay in its queue. Modules stay open, as in a monitor.
 */
void fuzz_ring(struct input input)
{
    static const char *excluded[] = {"*+0x1*"};
    static const struct ticket ticket = {"job", .excluded = {excluded, 1, 0}};
    static struct timebase timebase;
    static struct output output;
    static struct points points = {&output, .ticket = &ticket};
    struct courier courier = {&ticket, .origin = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    struct writer writer = {0};
    struct process *process = attach(&writer);

    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++)
        REQUIRE(builder_add_table(&courier.builders[table], grm_table(table), false, &failure) ==
                0);
    REQUIRE(process && output_open(&output, &courier, &failure) == 0);
    offer_object_file();
    timebase_init(&timebase, clock_epoch());
    process->output = &output;
    process->all_points = &points;
    process->timebase = &timebase;
    process->fixed.uses_counter = input.size % 2;
    for (struct input part; input_next_part(&input, &part);)
        if (*part.bytes == 's')
            sweep(process, &timebase);
        else if (part.size)
            write_part(&writer, *part.bytes,
                       (struct input){part.bytes + 1, MIN(part.size - 1, MAX_PART)});
    sweep(process, &timebase);
    process_note_hold(process, timebase_now(&timebase), timebase_now(&timebase));
    process_end(process, PROCESS_DIED, timebase_now(&timebase));
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++) {
        output_seal(&output, table);
        builder_free(&courier.builders[table]);
    }
    failure = output.failure;
    REQUIRE(!output.failed);
    read_back(&courier.queue);

    process_free(process);
    munmap(writer.base, ARENA_MAX_SIZE);
    frame_list_free(&courier.queue);
    buffer_free(&courier.scratch);
    map_free(&output.points);
    map_free(&output.shapes);
    map_free(&points.paths);
    output = (struct output){0};
}
