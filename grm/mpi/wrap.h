/* What all the wrappers share. They send nothing, so a job runs even if only some ranks are
 * traced, and they change no argument or result that the program can see. */
#pragma once

#include "grm/mpi/dispatch.h"
#include "grm/trace/recorder.h"

#include <mpi.h>
#include <pthread.h>

#define CALL(name, parameters) int traced_##name PARAMETERS(TYPED, parameters);
#include "grm/mpi/calls.h"

extern uint32_t call_points[CALL_COUNT];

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

static inline void wrap_begin(enum call call, uint64_t ticks)
{
    recorder_put(ticks, record_what(RECORD_BEGIN, call_points[call]), 0);
}

static inline int wrap_end(int result)
{
    recorder_put(RECORDER_NOW, RECORD_END, 0);
    return result;
}

/* Says in the trace that an event is missing, for a lack of memory. */
void wrap_lose(void);

/* A poll is recorded once it has returned, since a failed one takes only one record. Call this
 * with what recorder_hold() gave. Returns `succeeded`; the block has then begun, and must end. */
static inline bool wrap_polled(enum call call, uint64_t start, bool succeeded)
{
    uint64_t end = succeeded ? 0 : recorder_ticks();

    if (succeeded || end - start > INT32_MAX) {
        wrap_begin(call, start);
        if (!succeeded)
            recorder_put(end, RECORD_END, 0);
    } else {
        recorder_put(end, record_what(RECORD_POLL, call_points[call]), (int32_t)(end - start));
    }
    recorder_release();
    return succeeded;
}

static inline int64_t size_of(int count, MPI_Datatype type)
{
    MPI_Count size = 0;

    if (count > 0 && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return count * size;
}
