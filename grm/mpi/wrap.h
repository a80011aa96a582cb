/* What all the wrappers share. They send nothing, so a job runs even if only some ranks are
 * traced, and they change no argument or result that the program can see. */
#pragma once

#include "grm/trace/recorder.h"

#include <mpi.h>
#include <pthread.h>

/* The preload finds each wrapper by its name. */
#define TRACED __attribute__((visibility("default"))) int

/* The form of a call that gives an MPI_Count. MPI 4.1 deprecates the earlier one. */
#if MPI_VERSION >= 4
#define LARGE_COUNT(name) name##_c
#else
#define LARGE_COUNT(name) name##_x
#endif

/* Whether several threads may be inside MPI at once. Only then is the lock taken. */
extern bool wrap_concurrent;
extern pthread_mutex_t wrap_mutex;

static inline void wrap_lock(void)
{
    if (wrap_concurrent)
        pthread_mutex_lock(&wrap_mutex);
}

static inline void wrap_unlock(void)
{
    if (wrap_concurrent)
        pthread_mutex_unlock(&wrap_mutex);
}

static inline void wrap_begin(uint64_t ticks)
{
    recorder_put(ticks, record_what(RECORD_BEGIN, grmtrace_private_call), 0);
}

static inline int wrap_end(int result)
{
    recorder_end();
    return result;
}

static inline void wrap_begin_operation(struct envelope envelope)
{
    recorder_put_message(RECORDER_NOW, record_what(RECORD_OPERATION, grmtrace_private_call),
                         envelope);
}

/* Call it once a poll has returned, with what recorder_hold() gave. Returns `succeeded`; the block
 * has then begun, and must end. */
static inline bool wrap_polled(uint64_t start, bool succeeded)
{
    if (succeeded)
        wrap_begin(start);
    else
        recorder_put_poll(grmtrace_private_call, start);
    recorder_release();
    return succeeded;
}

static inline int64_t size_of(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;

    if (count > 0 && type != MPI_DATATYPE_NULL)
        LARGE_COUNT(PMPI_Type_size)(type, &size);
    return count * size;
}
