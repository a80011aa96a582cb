/* PVM 3. A task's rank is its task id, and a communicator is a context or a group. The library's
 * own calls of these functions are not traced. Those of the group library are, in the program's
 * contexts, where they are the messages of a broadcast or a reduction. */
#include "common/base/number.h"
#include "grm/preload/preload.h"

#include <stdio.h> /* before pvm3.h, which looks for it */

#include <pvm3.h>
#include <pvmproto.h>
#include <stdlib.h>
#include <string.h>

/* PVM has no threads. */
static bool inside_transfer;

#define REAL(name) \
    ({ \
        static any_function *next; \
        (typeof(name) *)(next ? next : (next = need_next(#name, caller))); \
    })
#define POINT point_at(__func__, caller)

enum { TASK_BITS = 0x3ffff }; /* of an id; none are set in a daemon's */

static bool is_traced(const void *caller)
{
    int context = REAL(pvm_getcontext)();

    return !inside_transfer && module_of(caller) != module_of((void *)REAL(pvm_send)) &&
           (context < SYSCTX_LAST || context > SYSCTX_FIRST);
}

static uint32_t comm_of(uint64_t hash)
{
    return (uint32_t)(hash % (COMM_NONE - COMM_FIRST_HASHED) + COMM_FIRST_HASHED);
}

static struct envelope envelope_of(const void *caller, int task, int tag, int64_t bytes)
{
    return (struct envelope){task == -1 ? RECORD_NONE : task, tag == -1 ? RECORD_NONE : tag,
                             comm_of(number_mix(0, (uint64_t)REAL(pvm_getcontext)())), bytes, -1};
}

/* Asking for the id would enrol the task, so that waits until a call has succeeded. */
static int note_id(const void *caller)
{
    int own = REAL(pvm_mytid)();

    grmtrace_private_join(0, own, false);
    return own;
}

static bool is_among(int task, const int *tasks, int count)
{
    while (count && tasks[count - 1] != task)
        count--;
    return count;
}

/* A multicast passes by the sender, and reaches each task once. */
static int end_send(const void *caller, uint32_t point, uint64_t start, const int *tasks, int count,
                    bool to_self, int tag, int64_t bytes, int result)
{
    int own = result < 0 ? 0 : note_id(caller);

    recorder_put(start, record_what(RECORD_BEGIN, point), 0);
    for (int i = 0; result >= 0 && i < count; i++)
        if (tasks[i] & TASK_BITS && (to_self || tasks[i] != own) && !is_among(tasks[i], tasks, i))
            recorder_put_message(start, RECORD_SEND, envelope_of(caller, tasks[i], tag, bytes));
    recorder_end();
    recorder_release();
    inside_transfer = false;
    return result;
}

static uint64_t begin_transfer(void)
{
    inside_transfer = true;
    return recorder_hold();
}

static int64_t bytes_to_send(const void *caller)
{
    int buffer = REAL(pvm_getsbuf)(), bytes = -1;

    if (buffer > 0)
        REAL(pvm_bufinfo)(buffer, &bytes, NULL, NULL);
    return bytes;
}

EXPORT int pvm_send(int task, int tag)
{
    const void *caller = CALLER;

    if (!is_traced(caller))
        return REAL(pvm_send)(task, tag);

    uint64_t start = begin_transfer();
    int result = REAL(pvm_send)(task, tag);
    return end_send(caller, POINT, start, &task, 1, true, tag, bytes_to_send(caller), result);
}

EXPORT int pvm_mcast(int *tasks, int count, int tag)
{
    const void *caller = CALLER;

    if (!is_traced(caller))
        return REAL(pvm_mcast)(tasks, count, tag);

    uint64_t start = begin_transfer();
    int result = REAL(pvm_mcast)(tasks, count, tag);
    return end_send(caller, POINT, start, tasks, count, false, tag, bytes_to_send(caller), result);
}

static int64_t size_of(const void *data, int count, int type)
{
    static const int sizes[] = {[PVM_BYTE] = 1, [PVM_SHORT] = 2,  [PVM_USHORT] = 2,
                                [PVM_INT] = 4,  [PVM_UINT] = 4,   [PVM_FLOAT] = 4,
                                [PVM_CPLX] = 8, [PVM_DOUBLE] = 8, [PVM_DCPLX] = 16,
                                [PVM_LONG] = 8, [PVM_ULONG] = 8};

    return type == PVM_STR ? (int64_t)strlen(data) + 1 : (int64_t)count * sizes[type];
}

EXPORT int pvm_psend(int task, int tag, void *data, int count, int type)
{
    const void *caller = CALLER;

    if (!is_traced(caller))
        return REAL(pvm_psend)(task, tag, data, count, type);

    uint64_t start = begin_transfer();
    int result = REAL(pvm_psend)(task, tag, data, count, type);
    return end_send(caller, POINT, start, &task, 1, true, tag,
                    result < 0 ? 0 : size_of(data, count, type), result);
}

static void begin_receive(const void *caller, uint32_t point, uint64_t start, int task, int tag)
{
    inside_transfer = true;
    recorder_put_message(start, record_what(RECORD_POST | RECORD_OPENS, point),
                         envelope_of(caller, task, tag, -1));
}

/* What a daemon sends, such as a task's output or news of its end, has no send to be paired with.
 */
static void end_receive(const void *caller, bool received, int task, int tag, int bytes)
{
    if (received)
        note_id(caller);
    recorder_put_message(RECORDER_NOW,
                         (received && task & TASK_BITS ? RECORD_RECEIVE : RECORD_CANCEL) |
                             RECORD_CLOSES,
                         envelope_of(caller, task, tag, bytes));
    inside_transfer = false;
}

static int end_receive_of(const void *caller, int buffer)
{
    int bytes = -1, tag = -1, task = -1;

    if (buffer > 0)
        REAL(pvm_bufinfo)(buffer, &bytes, &tag, &task);
    end_receive(caller, buffer > 0, task, tag, bytes);
    return buffer;
}

EXPORT int pvm_recv(int task, int tag)
{
    const void *caller = CALLER;

    if (!is_traced(caller))
        return REAL(pvm_recv)(task, tag);
    begin_receive(caller, POINT, RECORDER_NOW, task, tag);
    return end_receive_of(caller, REAL(pvm_recv)(task, tag));
}

EXPORT int pvm_trecv(int task, int tag, struct timeval *timeout)
{
    const void *caller = CALLER;

    if (!is_traced(caller))
        return REAL(pvm_trecv)(task, tag, timeout);
    begin_receive(caller, POINT, RECORDER_NOW, task, tag);
    return end_receive_of(caller, REAL(pvm_trecv)(task, tag, timeout));
}

EXPORT int pvm_nrecv(int task, int tag)
{
    const void *caller = CALLER;

    if (!is_traced(caller))
        return REAL(pvm_nrecv)(task, tag);

    uint64_t start = begin_transfer();
    int buffer = REAL(pvm_nrecv)(task, tag);
    if (buffer) {
        begin_receive(caller, POINT, start, task, tag);
        end_receive_of(caller, buffer);
    } else {
        recorder_put_poll(POINT, start);
    }
    recorder_release();
    inside_transfer = false;
    return buffer;
}

EXPORT int pvm_precv(int task, int tag, void *data, int count, int type, int *sender, int *its_tag,
                     int *its_size)
{
    const void *caller = CALLER;
    int own[3] = {-1, -1, -1};

    if (!is_traced(caller))
        return REAL(pvm_precv)(task, tag, data, count, type, sender, its_tag, its_size);
    sender = sender ? sender : &own[0];
    its_tag = its_tag ? its_tag : &own[1];
    begin_receive(caller, POINT, RECORDER_NOW, task, tag);

    int result = REAL(pvm_precv)(task, tag, data, count, type, sender, its_tag, its_size);
    end_receive(caller, result >= 0, result < 0 ? -1 : *sender, result < 0 ? -1 : *its_tag, -1);
    return result;
}

static int end_block(const void *caller, int result)
{
    if (result >= 0)
        note_id(caller);
    recorder_end();
    return result;
}

#define BLOCK(name, declared, passed) \
    EXPORT int name declared \
    { \
        const void *caller = CALLER; \
        if (!is_traced(caller)) \
            return REAL(name) passed; \
        recorder_put(RECORDER_NOW, record_what(RECORD_BEGIN, POINT), 0); \
        return end_block(caller, REAL(name) passed); \
    }

/* clang-format off */
BLOCK(pvm_joingroup, (char *group), (group))
BLOCK(pvm_bcast, (char *group, int tag), (group, tag))
BLOCK(pvm_reduce, (void (*op)(int *, void *, void *, int *, int *), void *data, int count, int type,
                   int tag, char *group, int root), (op, data, count, type, tag, group, root))
BLOCK(pvm_gather, (void *to, void *from, int count, int type, int tag, char *group, int root),
      (to, from, count, type, tag, group, root))
BLOCK(pvm_scatter, (void *to, void *from, int count, int type, int tag, char *group, int root),
      (to, from, count, type, tag, group, root))
/* clang-format on */

/* Past this many groups, a barrier is only a block. */
enum { MAX_GROUPS = 256 };

static struct envelope next_barrier(const char *name)
{
    static struct envelope groups[MAX_GROUPS];
    uint64_t hash = 1;

    for (; name && *name; name++)
        hash = number_mix(hash, (unsigned char)*name);
    for (struct envelope *group = groups; group < groups + MAX_GROUPS; group++) {
        if (!group->comm)
            *group = (struct envelope){RECORD_NONE, RECORD_NONE, comm_of(hash), 0, -1};
        if (group->comm == comm_of(hash)) {
            group->request++;
            return *group;
        }
    }
    return (struct envelope){RECORD_NONE, RECORD_NONE, COMM_NONE, -1, -1};
}

EXPORT int pvm_barrier(char *group, int count)
{
    const void *caller = CALLER;

    recorder_put_message(RECORDER_NOW, record_what(RECORD_OPERATION, POINT), next_barrier(group));
    return end_block(caller, REAL(pvm_barrier)(group, count));
}

/* A task is started by the daemon, and gets only the variables that are exported. */
EXPORT int pvm_spawn(char *file, char **argv, int flags, char *where, int count, int *tasks)
{
    static char *const variables[] = {"LD_PRELOAD", "ASAN_OPTIONS", "GRM_JOB", MONITOR_VARIABLE};
    const void *caller = CALLER;

    if (!is_traced(caller) || !strcmp(basename(file), "pvmgs"))
        return REAL(pvm_spawn)(file, argv, flags, where, count, tasks);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        REAL(pvm_export)(variables[i]);
    recorder_put(RECORDER_NOW, record_what(RECORD_BEGIN, POINT), 0);
    return end_block(caller, REAL(pvm_spawn)(file, argv, flags, where, count, tasks));
}
