/* What the two halves of the OTF2 writer share. Events name a peer by its place among all
 * processes, which OTF2 allows for groups that are marked as having global members. */
#pragma once

#include "grm/export/export.h"
#include "grm/merge/members.h"
#include "grm/tables/calls.h"

#include <otf2/otf2.h>

/* A region, a counter or a communicator. The map's order gives them their numbers. */
struct otf2_thing {
    uint32_t number;
    const struct name *name, *site;
    int64_t world, comm;
    OTF2_CollectiveOp operation;
    bool is_collective;
};

struct otf2_location {
    const struct trace_thread *thread;
    OTF2_EvtWriter *writer;
    uint64_t time, events;
};

struct otf2_export {
    struct trace *trace;
    OTF2_Archive *archive;
    struct members members;
    struct map regions, counters, comms;
    ARRAY(struct otf2_location) locations;         /* by thread index */
    ARRAY(const struct trace_process *) processes; /* in order of world and rank */
    ARRAY(uint32_t) places;                        /* in those, by process index */
    uint64_t first_time, last_time;
};

/* A process's first thread has its place as its location. */
static inline OTF2_LocationRef otf2_location_of(const struct otf2_export *self,
                                                const struct trace_thread *thread)
{
    return (uint64_t)(uint32_t)thread->number << 32 | self->places.items[thread->process->index];
}

/* False if memory ran out. */
bool otf2_write_definitions(struct otf2_export *self);
