/* OpenMP, through the runtime's tool interface. */
#include "grm/preload/preload.h"

#include <omp-tools.h>
#include <stdlib.h>

/* A worker hears that its region has ended only when the next one starts. So the region's first
 * thread ends the workers' blocks for them, while they are parked in the last barrier. */
struct member {
    struct ring *ring;
    unsigned open_blocks;
};

struct team {
    const void *code;
    unsigned outer_blocks, size;
    struct member *workers[];
};

/* A task's data is its point, and this while it has a block. */
#define RUNNING (UINT64_C(1) << 32)
#define EXPLICIT (UINT64_C(1) << 33)

static THREAD_LOCAL struct member self;

static void begin(uint32_t point)
{
    recorder_begin(point);
    self.ring = grmtrace_private_ring;
    self.open_blocks++;
}

static void end(struct member *member, unsigned remaining)
{
    struct ring *own = grmtrace_private_ring;

    grmtrace_private_ring = member->ring;
    for (; member->open_blocks > remaining; member->open_blocks--)
        if (member->ring)
            recorder_end();
    grmtrace_private_ring = own;
}

static void end_innermost(void)
{
    end(&self, self.open_blocks - (self.open_blocks > 0));
}

/* Of the regions that this thread has started. The runtime does not say which one is ending. */
enum { MAX_NESTING = 32 };
static THREAD_LOCAL struct team *teams[MAX_NESTING];
static THREAD_LOCAL size_t nesting;

static void on_parallel(ompt_data_t *, const ompt_frame_t *, ompt_data_t *parallel,
                        unsigned threads, int flags, const void *code)
{
    struct team *team = nesting < MAX_NESTING && !(flags & ompt_parallel_league)
                            ? calloc(1, sizeof *team + threads * sizeof(struct member *))
                            : NULL;

    if (team) {
        *team = (struct team){code, self.open_blocks, threads};
        teams[nesting++] = team;
    }
    parallel->ptr = team;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *, int, const void *)
{
    if (nesting && parallel->ptr == teams[nesting - 1]) {
        end(&self, teams[--nesting]->outer_blocks);
        free(parallel->ptr);
    }
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned, unsigned index, int flags)
{
    struct team *team = endpoint == ompt_scope_begin ? parallel ? parallel->ptr : NULL
                        : index == 0 && nesting      ? teams[nesting - 1]
                                                     : NULL;

    if (!team || flags & ompt_task_initial || index >= team->size)
        return;
    if (endpoint == ompt_scope_begin) {
        task->value = 0;
        begin(point_at("omp parallel", team->code));
        team->workers[index] = &self;
        return;
    }
    for (size_t i = 1; i < team->size; i++)
        if (team->workers[i])
            end(team->workers[i], 0);
}

/* The runtime names no region at the end of its last barrier. */
static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *, const void *code)
{
    const struct team *team = parallel ? parallel->ptr : NULL;

    if (!team)
        return;
    if (endpoint == ompt_scope_end)
        end_innermost();
    else
        begin(point_at(kind == ompt_sync_region_taskwait    ? "omp taskwait"
                       : kind == ompt_sync_region_taskgroup ? "omp taskgroup"
                                                            : "omp barrier",
                       code ? code : team->code));
}

static void on_task(ompt_data_t *, const ompt_frame_t *, ompt_data_t *task, int flags, int,
                    const void *code)
{
    task->value = flags & ompt_task_explicit ? EXPLICIT | point_at("omp task", code) : 0;
}

/* A switch is either to a task that starts or goes on, or back to the one that ran it. */
static void on_switch(ompt_data_t *prior, ompt_task_status_t, ompt_data_t *next)
{
    if (!next)
        return;
    if ((next->value & (EXPLICIT | RUNNING)) == EXPLICIT) {
        next->value |= RUNNING;
        begin((uint32_t)next->value);
    } else if (prior && prior->value & RUNNING) {
        prior->value &= ~RUNNING;
        end_innermost();
    }
}

static int start(ompt_function_lookup_t look_up, int, ompt_data_t *)
{
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");

    set(ompt_callback_parallel_begin, (ompt_callback_t)on_parallel);
    set(ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end);
    set(ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task);
    set(ompt_callback_sync_region_wait, (ompt_callback_t)on_wait);
    set(ompt_callback_task_create, (ompt_callback_t)on_task);
    set(ompt_callback_task_schedule, (ompt_callback_t)on_switch);
    return true;
}

static void finish(ompt_data_t *)
{
}

/* The runtime takes only one tool, and the user's own comes first. */
EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t ours = {start, finish, {0}};
    typeof(ompt_start_tool) *next = (typeof(next))find_next("ompt_start_tool", NULL);
    ompt_start_tool_result_t *theirs = next ? next(version, runtime) : NULL;

    return theirs || getenv("OMP_TOOL_LIBRARIES") ? theirs : &ours;
}
