#include "grm/export/otf2.h"

#include "common/base/file.h"
#include "grm/analysis/words.h"

#include <strings.h>

/* The library reports every failure here, and goes on. */
static OTF2_ErrorCode note_failure(void *err, const char *, uint64_t, const char *,
                                   OTF2_ErrorCode code, const char *, va_list)
{
    if (code > OTF2_SUCCESS && !*((struct error *)err)->message)
        error_set(err, "OTF2: %s", OTF2_Error_GetDescription(code));
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool final)
{
    (void)context, (void)type, (void)location, (void)caller, (void) final;
    return OTF2_FLUSH;
}

/* Each writer gets one chunk, and is flushed when it asks for another. */
static void *give_chunk(void *, OTF2_FileType, OTF2_LocationRef, void **held, uint64_t size)
{
    return *held ? NULL : (*held = malloc(size));
}

static void free_chunk(void *context, OTF2_FileType type, OTF2_LocationRef location, void **held,
                       bool final)
{
    (void)context, (void)type, (void)location, (void) final;
    free(*held);
    *held = NULL;
}

static void find_operation(struct otf2_thing *region)
{
    /* In the order of OTF2's numbers. */
    static const char *const names[] = {"Barrier",
                                        "Bcast",
                                        "Gather",
                                        "Gatherv",
                                        "Scatter",
                                        "Scatterv",
                                        "Allgather",
                                        "Allgatherv",
                                        "Alltoall",
                                        "Alltoallv",
                                        "Alltoallw",
                                        "Allreduce",
                                        "Reduce",
                                        "Reduce_scatter",
                                        "Scan",
                                        "Exscan",
                                        "Reduce_scatter_block"};

    for (size_t i = 0;
         region->name && region->name->class == CALL_COLLECTIVE && i < COUNT_OF(names); i++) {
        const char *own = region->name->text + strlen("MPI_");
        size_t size = strlen(names[i]);

        if (!strncasecmp(own, names[i], size) && (!own[size] || !strcmp(own + size, "_c"))) {
            region->operation = (OTF2_CollectiveOp)i;
            region->is_collective = true;
        }
    }
}

static const struct otf2_thing *obtain(struct map *things, struct otf2_thing wanted)
{
    int64_t key[] = {(intptr_t)wanted.name, (intptr_t)wanted.site, wanted.world, wanted.comm};
    size_t known = things->count;
    struct otf2_thing *thing = map_obtain(things, key, sizeof key, sizeof *thing);

    if (thing && things->count > known) {
        *thing = wanted;
        thing->number = (uint32_t)known;
        find_operation(thing);
    }
    return thing;
}

/* A damaged trace may have events of a process that has no row. Those get the last places. */
static bool place_new_processes(struct otf2_export *self)
{
    const struct map *all = &self->trace->processes;

    if (self->processes.count == all->count)
        return true;
    if (!ARRAY_RESERVE(self->processes, all->count) || !ARRAY_RESERVE(self->places, all->count))
        return false;

    size_t known = self->processes.count;
    MAP_EACH (struct trace_process, process, all)
        if (process->index >= known)
            self->processes.items[self->processes.count++] = process;
    qsort((void *)(self->processes.items + known), all->count - known,
          sizeof *self->processes.items, trace_compare_ranks);
    for (size_t i = known; i < all->count; i++)
        self->places.items[self->processes.items[i]->index] = (uint32_t)i;
    return true;
}

static struct otf2_location *location_at(struct otf2_export *self,
                                         const struct trace_thread *thread, int64_t time)
{
    struct otf2_location *location =
        place_new_processes(self) && ARRAY_RESERVE(self->locations, thread->index + 1)
            ? &self->locations.items[thread->index]
            : NULL;

    if (!location || (!location->writer && !(location->writer = OTF2_Archive_GetEvtWriter(
                                                 self->archive, otf2_location_of(self, thread)))))
        return NULL;
    location->thread = thread;
    location->time = MAX(location->time, (uint64_t)time);
    self->first_time = MIN(self->first_time, location->time);
    self->last_time = MAX(self->last_time, location->time);
    return location;
}

static uint32_t place_of(const struct otf2_export *self, const struct trace_thread *thread,
                         int64_t rank)
{
    const struct trace_process *process =
        members_process(&self->members, thread->process->world, rank);

    return process ? self->places.items[process->index] : OTF2_UNDEFINED_UINT32;
}

/* OTF2 cannot name a peer that has no location, so a message to or from one is left out. */
static bool put_message(struct otf2_export *self, const struct otf2_location *at,
                        const struct event *event)
{
    const struct otf2_thing *comm =
        obtain(&self->comms, (struct otf2_thing){.world = event->thread->process->world,
                                                 .comm = event_integer(event, Event_Comm)});
    uint32_t peer = place_of(self, event->thread, event_integer(event, Event_Peer)),
             tag = (uint32_t)event_integer(event, Event_Tag);
    uint64_t bytes = (uint64_t)MAX(event_integer(event, Event_Bytes), 0);
    int64_t request = event_integer(event, Event_Request);

    if (!comm)
        return false;
    if (event->kind == EVENT_POST || event->kind == EVENT_CANCEL)
        return request == NONE || !(event->kind == EVENT_POST ? OTF2_EvtWriter_MpiIrecvRequest
                                                              : OTF2_EvtWriter_MpiRequestCancelled)(
                                      at->writer, NULL, at->time, (uint64_t)request);
    if (peer == OTF2_UNDEFINED_UINT32)
        return true;
    if (event->kind == EVENT_RECEIVE && request != NONE)
        return !OTF2_EvtWriter_MpiIrecv(at->writer, NULL, at->time, peer, comm->number, tag, bytes,
                                        (uint64_t)request);
    return !(event->kind == EVENT_SEND ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(
        at->writer, NULL, at->time, peer, comm->number, tag, bytes);
}

static bool put_counter(struct otf2_export *self, const struct otf2_location *at,
                        const struct event *event)
{
    const struct otf2_thing *counter =
        obtain(&self->counters, (struct otf2_thing){.name = event->name});
    struct value value = event_value(event, Event_Value);

    return counter && (!value.type ||
                       !OTF2_EvtWriter_Metric(at->writer, NULL, at->time, counter->number, 1,
                                              &(OTF2_Type){OTF2_TYPE_DOUBLE},
                                              &(OTF2_MetricValue){.floating_point = value.real}));
}

/* A mark is a region of no length. */
static bool put_event(void *context, const struct event *event)
{
    struct otf2_export *self = context;
    const struct otf2_location *at = location_at(self, event->thread, event->time);

    if (!at || event->kind == EVENT_END || event->kind >= EVENT_LOST)
        return at;
    if (event->kind != EVENT_BEGIN && event->kind != EVENT_MARK)
        return (event->kind == EVENT_COUNTER ? put_counter : put_message)(self, at, event);

    const struct otf2_thing *region =
        obtain(&self->regions, (struct otf2_thing){.name = event->name, .site = event->site});
    if (!region || OTF2_EvtWriter_Enter(at->writer, NULL, at->time, region->number))
        return false;
    if (event->kind == EVENT_MARK)
        return !OTF2_EvtWriter_Leave(at->writer, NULL, at->time, region->number);
    return !region->is_collective || event_integer(event, Event_Request) == NONE ||
           !OTF2_EvtWriter_MpiCollectiveBegin(at->writer, NULL, at->time);
}

static bool put_end(void *context, const struct block *block)
{
    struct otf2_export *self = context;
    const struct otf2_location *at = location_at(self, block->thread, block->end);
    const struct otf2_thing *region =
        obtain(&self->regions, (struct otf2_thing){.name = block->name, .site = block->site});

    if (!at || !region)
        return false;
    if (region->is_collective && block->collective.number != NONE) {
        const struct otf2_thing *comm =
            obtain(&self->comms, (struct otf2_thing){.world = block->thread->process->world,
                                                     .comm = block->collective.comm});
        uint64_t bytes = (uint64_t)MAX(block->bytes, 0);

        if (!comm || OTF2_EvtWriter_MpiCollectiveEnd(
                         at->writer, NULL, at->time, region->operation, comm->number,
                         place_of(self, block->thread, block->collective.root), bytes, bytes))
            return false;
    }
    return !OTF2_EvtWriter_Leave(at->writer, NULL, at->time, region->number);
}

static int order_processes(struct otf2_export *self, struct error *err)
{
    if (!self->trace->processes.count && !self->trace->event_count)
        return error_set(err, "the trace has no process, and OTF2 needs one");
    return place_new_processes(self) ? members_read(&self->members, self->trace, err)
                                     : error_no_memory(err);
}

static int write_archive(struct otf2_export *self, struct error *err)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {give_chunk, free_chunk};
    struct replay replay;

    OTF2_Archive_SetFlushCallbacks(self->archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(self->archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(self->archive);
    OTF2_Archive_SetCreator(self->archive, "grm " PACKAGE_VERSION);
    OTF2_Archive_OpenEvtFiles(self->archive);
    replay_init(&replay, self->trace, MERGE_BY_TIME,
                (struct replay_listener){self, put_event, put_end, .message = NULL});

    int status = export_replay(&replay, err);
    if (status == 0 && !otf2_write_definitions(self))
        status = error_no_memory(err);
    replay_free(&replay);
    return status;
}

int export_otf2(struct trace *trace, const char *path, struct error *err)
{
    struct otf2_export self = {trace, .first_time = UINT64_MAX};
    struct error its_own = {0};

    file_allow_many_descriptors();
    OTF2_Error_RegisterCallback(note_failure, &its_own);

    int status = order_processes(&self, err);
    if (status == 0 &&
        (self.archive = OTF2_Archive_Open(path, "traces", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                          4 * MIB, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE))) {
        status = write_archive(&self, err);
        OTF2_Archive_Close(self.archive);
    }
    OTF2_Error_RegisterCallback(NULL, NULL);
    members_free(&self.members);
    map_free(&self.regions);
    map_free(&self.counters);
    map_free(&self.comms);
    free(self.locations.items);
    free((void *)self.processes.items);
    free(self.places.items);
    return *its_own.message ? error_set(err, "%s", its_own.message) : status;
}
