/* simulate FILE RANKS EVENTS: writes the trace of a job that is too large to run here. Ranks in a
 * ring, 32 to a host, compute for random times and exchange halos; every fourth step they reduce.
 * One rank in 50, starting with rank 2, is slower. */
#include "common/base/file.h"
#include "common/table/builder.h"
#include "grm/merge/trace.h"
#include "grm/merge/trace_file.h"

#include <stdio.h>

#define START INT64_C(1800000000000000000)
enum { EVENTS_PER_STEP = 20, ROWS_PER_SWEEP = 400000 };

static struct trace_output output;
static struct builder builders[PUBLISHED_TABLE_COUNT];
static struct error err;
static int64_t ranks;
static struct map patterns; /* of the frame of events that is being made */

struct pattern {
    const char *kind, *name, *site;
    int64_t peer, comm, bytes;
};

static void must(bool done)
{
    if (!done) {
        fprintf(stderr, "simulate: %s\n", err.message);
        exit(EXIT_FAILURE);
    }
}

static void seal(enum grm_table table)
{
    struct frame *frame =
        builder_finish(&builders[table], (struct frame_label){.table = grm_table(table)->full_name},
                       COMPRESSION_FAST, &err);

    must(frame && (!frame->rows || file_write(output.fd, frame->bytes, frame->size, &err) == 0));
    frame_release(frame);
    map_free(&patterns);
}

static void put(enum grm_table table, struct value *row)
{
    row[0] = value_text("simulated");
    must(builder_add_row(&builders[table], row, &err) == 0);
    if (builder_full(&builders[table]))
        seal(table);
}

static void put_processes(int64_t end)
{
    for (int64_t rank = 0; rank < ranks; rank++) {
        char host[32];

        snprintf(host, sizeof host, "node%02d", (int)rank / 32);
        put(TABLE_Process, (struct value[Process_COLUMNS]){
                               [Process_Process] = value_integer(rank),
                               [Process_World] = value_integer(1),
                               [Process_Rank] = value_integer(rank),
                               [Process_Host] = value_text(host),
                               [Process_Program] = value_text("stencil"),
                               [Process_Status] = value_text(end == NONE ? "running" : "exited"),
                               [Process_StartNs] = value_integer(START),
                               [Process_EndNs] = value_unless_none(end)});
    }
    seal(TABLE_Process);
}

struct call {
    const char *name, *site;
    int64_t peer, bytes, request;
};

static int64_t code_of(size_t column, const char *text)
{
    int64_t code = builder_code(&builders[TABLE_Event], column, text, &err);

    must(code >= 0);
    return code;
}

/* Events are written as a monitor writes them: by pattern. Returns the row's code. */
static uint16_t put_pattern(const struct pattern *pattern)
{
    struct builder *builder = &builders[TABLE_Event];
    uint16_t *known = map_obtain(&patterns, pattern, sizeof *pattern, sizeof *known);

    must(known);
    if (*known)
        return *known;

    int64_t words[Event_COLUMNS] = {[Event_Kind] = code_of(Event_Kind, pattern->kind),
                                    [Event_Name] = code_of(Event_Name, pattern->name),
                                    [Event_Site] = code_of(Event_Site, pattern->site),
                                    [Event_Peer] = pattern->peer,
                                    [Event_Tag] = pattern->peer == NONE ? NONE : 7,
                                    [Event_Comm] = pattern->comm,
                                    [Event_Bytes] = pattern->bytes};
    for (size_t column = Event_Kind; column <= Event_Bytes; column++)
        if (words[column] != NONE)
            builder_put(&builder->columns.items[column], builder->pattern_count, words[column]);
    *known = (uint16_t)++builder->pattern_count;
    return 0;
}

static void put_event(int64_t rank, int64_t time, const char *kind, struct call call)
{
    struct builder *builder = &builders[TABLE_Event];
    struct builder_column *columns = builder->columns.items;
    size_t row = builder->rows++;
    bool plain =
        !strcmp(kind, "end") || (!strcmp(kind, "begin") && strcmp(call.name, "MPI_Allreduce") != 0);

    builder->pattern_codes.items[row] =
        put_pattern(&(struct pattern){kind, call.name, call.site, plain ? NONE : call.peer,
                                      plain ? NONE : 0, plain ? NONE : call.bytes});
    builder_put(&columns[Event_Job], row, code_of(Event_Job, "simulated"));
    builder_put(&columns[Event_Process], row, rank);
    builder_put(&columns[Event_Rank], row, rank);
    builder_put(&columns[Event_Thread], row, 0);
    builder_put(&columns[Event_TimeNs], row, time);
    if (!plain && call.request != NONE)
        builder_put(&columns[Event_Request], row, call.request);
    if (builder_full(builder))
        seal(TABLE_Event);
}

static void put_call(int64_t rank, int64_t start, int64_t end, const char *kind, struct call call)
{
    put_event(rank, start, "begin", call);
    if (kind)
        put_event(rank, start, kind, call);
    put_event(rank, end, "end", call);
}

/* The times of one rank's step. */
struct step {
    int64_t start, computed, received, reduced;
};

static void put_step(int64_t rank, int64_t number, struct step step)
{
    int64_t peers[] = {(rank + ranks - 1) % ranks, (rank + 1) % ranks};
    struct call wait = {"MPI_Waitall", "stencil.c:44", NONE, 512, NONE};

    for (int i = 0; i < 2; i++)
        put_call(rank, step.start + 300 * i, step.start + 300 * i + 200, "post",
                 (struct call){"MPI_Irecv", "stencil.c:40", peers[i], NONE, 2 * number + i});
    put_call(rank, step.start + 600, step.computed, NULL,
             (struct call){"relax", .site = "stencil.c:12"});
    for (int i = 0; i < 2; i++)
        put_call(rank, step.computed + 900 * i, step.computed + 900 * i + 800, "send",
                 (struct call){"MPI_Isend", "stencil.c:42", peers[i], 512, NONE});
    put_event(rank, step.computed + 1800, "begin", wait);
    for (int i = 0; i < 2; i++)
        put_event(rank, step.received, "receive",
                  (struct call){wait.name, wait.site, peers[i], 512, 2 * number + i});
    put_event(rank, step.received, "end", wait);
    if (number % 4 == 3)
        put_call(rank, step.received + 100, step.reduced, NULL,
                 (struct call){"MPI_Allreduce", "stencil.c:50", NONE, 8, number / 4});
}

/* With no steps, this is the whole job: one event of each rare kind, a millisecond apart. */
static void put_rare_events(void)
{
    static const char *const kinds[] = {"stall", "counter", "mark", "lost", "stall"};

    for (int64_t i = 0; i < (int64_t)COUNT_OF(kinds); i++) {
        builder_put(&builders[TABLE_Event].columns.items[Event_Value], (size_t)i,
                    word_from_real(40 + (double)i));
        put_event(0, START + i * MILLISECOND, kinds[i],
                  (struct call){"residual", "stencil.c:60", NONE, NONE, NONE});
    }
    seal(TABLE_Event);
}

/* Fills `now` from the step before. */
static void play_step(int64_t number, const struct step *before, struct step *now)
{
    int64_t last = 0;

    for (int64_t rank = 0; rank < ranks; rank++) {
        now[rank].start = before[rank].reduced + 100;
        now[rank].computed = now[rank].start + (rank % 50 == 2 ? 150000 : 100000) +
                             (int64_t)(number_mix((uint64_t)number, (uint64_t)rank) % 30000);
    }
    for (int64_t rank = 0; rank < ranks; rank++) {
        int64_t sent =
            MAX(now[(rank + ranks - 1) % ranks].computed, now[(rank + 1) % ranks].computed);

        now[rank].received = now[rank].reduced = MAX(sent, now[rank].computed) + 4000;
        last = MAX(last, now[rank].received);
    }
    for (int64_t rank = 0; number % 4 == 3 && rank < ranks; rank++)
        now[rank].reduced = last + 6000;
}

int main(int argc, char **argv)
{
    if (argc != 4 || (ranks = strtol(argv[2], NULL, 10)) < 3)
        return EXIT_FAILURE;

    int64_t steps = strtol(argv[3], NULL, 10) / EVENTS_PER_STEP / ranks,
            sweep = ROWS_PER_SWEEP / EVENTS_PER_STEP / ranks + 1;
    struct step *times = calloc((size_t)((sweep + 1) * ranks), sizeof *times);
    must(times && trace_output_open(&output, argv[1], true, &err) == 0 &&
         trace_output_begin(&output, &err) == 0);
    for (enum grm_table table = 0; table < PUBLISHED_TABLE_COUNT; table++)
        must(builder_add_table(&builders[table], grm_table(table), false, &err) == 0);
    for (size_t column = Event_Kind; column <= Event_Bytes; column++)
        builders[TABLE_Event].columns.items[column].by_pattern = true;
    must(builder_reserve(&builders[TABLE_Event], BUILDER_ROWS, &err) == 0);
    put_processes(NONE);
    for (int64_t rank = 0; rank < ranks; rank++)
        times[rank].reduced = START;
    if (!steps)
        put_rare_events();
    /* As a monitor does, it writes each rank's events of one sweep together. */
    for (int64_t first = 0, count; (count = MIN(sweep, steps - first)) > 0; first += count) {
        for (int64_t i = 0; i < count; i++)
            play_step(first + i, times + i * ranks, times + (i + 1) * ranks);
        for (int64_t rank = 0; rank < ranks; rank++)
            for (int64_t i = 0; i < count; i++)
                put_step(rank, first + i, times[(i + 1) * ranks + rank]);
        memcpy(times, times + count * ranks, (size_t)ranks * sizeof *times);
        seal(TABLE_Event);
    }
    put_processes(times->reduced + 300000);
    put(TABLE_Job, (struct value[Job_COLUMNS]){[Job_Command] = value_text("a simulated stencil"),
                                               [Job_EndNs] = value_integer(times->reduced)});
    seal(TABLE_Job);
    free(times);
    return EXIT_SUCCESS;
}
