#include "grm/monitor/process.h"

#include "grm/monitor/definitions.h"
#include "grm/monitor/thread.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The seal keeps the process from pulling the memory from under us. */
static int map_arena(struct process *process, int memfd, struct error *err)
{
    struct stat file;
    int seals = fcntl(memfd, F_GET_SEALS);

    if (fstat(memfd, &file) < 0 || seals < 0 || !(seals & F_SEAL_SHRINK) ||
        (size_t)file.st_size < ARENA_MIN_SIZE || (size_t)file.st_size > ARENA_MAX_SIZE ||
        !powerof2(file.st_size))
        return error_set(err, "it sent something that is not a recorder's memory");

    char *base = mmap(NULL, (size_t)file.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, memfd, 0);
    if (base == MAP_FAILED)
        return error_system(err, "cannot map its memory");
    madvise(base, (size_t)file.st_size, MADV_DONTDUMP);
    process->base = base;
    process->shared = (struct arena_header *)base;
    process->layout = arena_layout((size_t)file.st_size);
    memcpy(&process->fixed, base, sizeof process->fixed);
    process->fixed.program[sizeof process->fixed.program - 1] = '\0';
    return process->fixed.magic == ARENA_MAGIC
               ? 0
               : error_set(err, "its libgrmtrace is of another release");
}

struct process *process_attach(int memfd, int pidfd, struct error *err)
{
    struct process *process = malloc(sizeof *process);

    if (!process) {
        error_no_memory(err);
        close(pidfd);
    } else {
        *process = (struct process){.pidfd = pidfd, .rank = RECORD_NONE};
        if (map_arena(process, memfd, err) < 0) {
            process_free(process);
            process = NULL;
        }
    }
    close(memfd);
    return process;
}

void process_free(struct process *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        thread_free(&process->threads.items[i]);
    free(process->threads.items);
    free(process->points.items);
    if (process->base)
        munmap(process->base, process->layout.size);
    close(process->pidfd);
    free(process);
}

void process_look(struct process *process)
{
    /* Read before the rings, so that all it recorded before exiting is in this sweep. */
    process->exiting = process->shared->exited;

    size_t rings = process->shared->ring_count;
    rings = MIN(rings, arena_max_rings(process->layout));
    if (!ARRAY_RESERVE(process->threads, rings))
        output_fail_for_memory(process->output);
    else
        while (process->threads.count < rings &&
               thread_init(&process->threads.items[process->threads.count], process,
                           process->threads.count))
            process->threads.count++;
    for (size_t i = 0; i < process->threads.count; i++)
        thread_look(&process->threads.items[i]);
}

static void publish(struct process *process, struct value end)
{
    char host[HOST_NAME_MAX + 1] = "";
    bool ended = end.type != VALUE_NULL;

    gethostname(host, HOST_NAME_MAX);
    output_add_row(
        process->output, TABLE_Process,
        (struct value[Process_COLUMNS]){
            [Process_Process] = value_integer(process->number),
            [Process_World] = value_integer(process->world),
            [Process_Rank] = value_of_small(process->rank),
            [Process_Host] = value_text(host),
            [Process_Pid] = value_integer(process->fixed.pid),
            [Process_Program] = value_text(process->fixed.program),
            [Process_Status] = value_text(process_status_names[process->status]),
            [Process_StartNs] = value_integer(process->start),
            [Process_EndNs] = end,
            [Process_Concurrent] = value_integer(process->shared->concurrent != 0),
            [Process_Lost] = ended ? value_integer((int64_t)process->lost) : value_null(),
            [Process_Balance] = ended ? value_integer((int64_t)process->balance) : value_null(),
        });
}

/* The row goes out ahead of the events, which cannot be paired without it. */
static void announce(struct process *process)
{
    int32_t rank = process->shared->rank;
    int64_t world = process->shared->world;

    if (process->announced && rank == process->rank && world == process->world)
        return;
    if (!process->announced) {
        uint64_t ticks = process->fixed.start_ticks;
        struct stretch stretch =
            timebase_find(process->timebase, process->fixed.uses_counter, ticks);

        process->start = stretch_convert(&stretch, ticks);
    }
    process->announced = true;
    process->rank = rank;
    process->world = world;
    publish(process, value_null());
    output_seal(process->output, TABLE_Process);
}

int64_t process_drain(struct process *process, int64_t horizon, bool *more)
{
    int64_t complete = horizon;
    uint64_t ringless_lost = process->shared->lost;

    announce(process);
    definitions_read(process, horizon);
    for (size_t i = 0; i < process->threads.count; i++) {
        int64_t reached = thread_drain(&process->threads.items[i], horizon, more);

        complete = MIN(complete, reached);
    }
    if (ringless_lost != process->ringless_lost) {
        struct thread nobody = {.process = process, .number = RECORD_NONE, .time = horizon};

        thread_lose(&nobody, ringless_lost - process->ringless_lost);
        process->ringless_lost = ringless_lost;
    }
    return complete;
}

void process_publish_state(struct process *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        thread_publish_state(&process->threads.items[i]);
}

void process_note_hold(struct process *process, int64_t start, int64_t end)
{
    for (size_t i = 0; i < process->threads.count; i++)
        thread_note_hold(&process->threads.items[i], start, end);
}

void process_end(struct process *process, enum process_status status, int64_t now)
{
    for (size_t i = 0; i < process->threads.count; i++)
        thread_end(&process->threads.items[i]);
    process_publish_state(process);
    process->status = status;
    process->has_news = false;
    publish(process, value_integer(now));
}

void process_confirm_delivery(struct process *process)
{
    process->shared->delivered = true;
    syscall(SYS_futex, &process->shared->delivered, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
}
