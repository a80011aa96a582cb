#include "grm/analysis/words.h"
#include "grm/export/otf2.h"

struct definer {
    struct otf2_export *export;
    OTF2_GlobalDefWriter *writer;
    struct map strings, hosts;
    uint64_t *members; /* has room for all the processes */
    bool failed;
};

/* Returns its number in the map, and whether it is new. */
static uint32_t number_in(struct definer *self, struct map *map, const char *text, size_t size,
                          bool *is_new)
{
    size_t known = map->count;
    uint32_t *number = map_obtain(map, text, size, sizeof *number);

    self->failed |= !number;
    if ((*is_new = map->count > known) && number)
        *number = (uint32_t)known;
    return number ? *number : 0;
}

static OTF2_StringRef string(struct definer *self, const char *text)
{
    bool is_new;
    OTF2_StringRef number =
        number_in(self, &self->strings, text ? text : "", text ? strlen(text) : 0, &is_new);

    if (is_new)
        OTF2_GlobalDefWriter_WriteString(self->writer, number, text ? text : "");
    return number;
}

static void define_region(struct definer *self, const struct otf2_thing *region)
{
    const char *name = value_of_name(region->name).text,
               *colon = region->site ? strrchr(region->site->text, ':') : NULL;
    enum call_class class = call_class_of(name);
    int64_t line = 0;
    char *file = colon && number_parse(colon + 1, 1, INT32_MAX, &line)
                     ? strndup(region->site->text, (size_t)(colon - region->site->text))
                     : NULL;
    OTF2_RegionRole role = class == CALL_COLLECTIVE ? OTF2_REGION_ROLE_COLL_OTHER
                           : class == CALL_FILE     ? OTF2_REGION_ROLE_FILE_IO
                           : class >= CALL_SEND && class <= CALL_RECEIVE
                               ? OTF2_REGION_ROLE_POINT2POINT
                               : OTF2_REGION_ROLE_FUNCTION;
    OTF2_Paradigm paradigm = class > CALL_OPENMP_WAIT            ? OTF2_PARADIGM_MPI
                             : name && !strncmp(name, "omp ", 4) ? OTF2_PARADIGM_OPENMP
                                                                 : OTF2_PARADIGM_USER;

    OTF2_GlobalDefWriter_WriteRegion(
        self->writer, region->number, string(self, name), string(self, name),
        string(self, value_of_name(region->site).text), role, paradigm, OTF2_REGION_FLAG_NONE,
        file ? string(self, file) : OTF2_UNDEFINED_STRING, file ? (uint32_t)line : 0, 0);
    free(file);
}

static void define_process(struct definer *self, uint32_t place)
{
    const struct trace_process *process = self->export->processes.items[place];
    const char *host = process->host ? process->host->text : "";
    bool is_new;
    uint32_t node = 1 + number_in(self, &self->hosts, host, strlen(host), &is_new);

    if (is_new)
        OTF2_GlobalDefWriter_WriteSystemTreeNode(self->writer, node, string(self, host),
                                                 string(self, "node"), 0);
    OTF2_GlobalDefWriter_WriteLocationGroup(
        self->writer, place, string(self, say_process(process).text),
        OTF2_LOCATION_GROUP_TYPE_PROCESS, node, OTF2_UNDEFINED_LOCATION_GROUP);
}

/* Readers want both files for every location, even one with nothing in them. */
static void define_location(struct definer *self, OTF2_LocationRef location)
{
    OTF2_Archive *archive = self->export->archive;
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, location);
    uint64_t count = 0;
    char name[40];

    OTF2_EvtWriter_GetNumberOfEvents(events, &count);
    OTF2_Archive_CloseEvtWriter(archive, events);
    OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, location));
    snprintf(name, sizeof name, "thread %d", (int)(location >> 32));
    OTF2_GlobalDefWriter_WriteLocation(self->writer, location, string(self, name),
                                       OTF2_LOCATION_TYPE_CPU_THREAD, count, (uint32_t)location);
}

/* One whose members are not known has all the processes of its world. */
static void define_comm(struct definer *self, const struct otf2_thing *comm)
{
    const struct otf2_export *export = self->export;
    const rank_list *ranks = members_of(&export->members, comm->world, comm->comm);
    uint32_t count = 0;
    char name[40];

    for (size_t i = 0;
         i < (ranks ? ranks->count : export->processes.count) && count < export->processes.count;
         i++) {
        const struct trace_process *process =
            ranks ? members_process(&export->members, comm->world, ranks->items[i])
                  : export->processes.items[i];

        if (process && process->world == comm->world)
            self->members[count++] = export->places.items[process->index];
    }
    snprintf(name, sizeof name, comm->comm ? "communicator %lld" : "MPI_COMM_WORLD",
             (long long)comm->comm);
    OTF2_GlobalDefWriter_WriteGroup(self->writer, comm->number + 1, string(self, name),
                                    OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_GLOBAL_MEMBERS, count, self->members);
    OTF2_GlobalDefWriter_WriteComm(self->writer, comm->number, string(self, name), comm->number + 1,
                                   OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

static void define_counter(struct definer *self, const struct otf2_thing *counter)
{
    OTF2_GlobalDefWriter_WriteMetricMember(
        self->writer, counter->number, string(self, value_of_name(counter->name).text),
        string(self, ""), OTF2_METRIC_TYPE_USER, OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE,
        OTF2_BASE_DECIMAL, 0, string(self, ""));
    OTF2_GlobalDefWriter_WriteMetricClass(self->writer, counter->number, 1, &counter->number,
                                          OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_CPU);
}

static void define_all(struct definer *self)
{
    const struct otf2_export *export = self->export;
    uint64_t start = MIN(export->first_time, export->last_time);

    OTF2_GlobalDefWriter_WriteClockProperties(self->writer, SECOND, start,
                                              export->last_time - start + 1, start);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(self->writer, 0,
                                             string(self, value_of_name(export->trace->job).text),
                                             string(self, "job"), OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t place = 0; place < export->processes.count; place++) {
        define_process(self, place);
        define_location(self, self->members[place] = place);
    }
    for (size_t i = 0; i < export->locations.capacity; i++)
        if (export->locations.items[i].thread &&
            otf2_location_of(export, export->locations.items[i].thread) >> 32)
            define_location(self, otf2_location_of(export, export->locations.items[i].thread));
    OTF2_GlobalDefWriter_WriteGroup(
        self->writer, 0, string(self, ""), OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
        OTF2_GROUP_FLAG_NONE, (uint32_t)export->processes.count, self->members);
    MAP_EACH (struct otf2_thing, region, &export->regions)
        define_region(self, region);
    MAP_EACH (struct otf2_thing, comm, &export->comms)
        define_comm(self, comm);
    MAP_EACH (struct otf2_thing, counter, &export->counters)
        define_counter(self, counter);
}

bool otf2_write_definitions(struct otf2_export *self)
{
    struct definer definer = {self, OTF2_Archive_GetGlobalDefWriter(self->archive),
                              .members =
                                  calloc(self->processes.count + 1, sizeof *definer.members)};
    bool written = definer.writer && definer.members;

    OTF2_Archive_OpenDefFiles(self->archive);
    if (written)
        define_all(&definer);
    OTF2_Archive_CloseDefFiles(self->archive);
    OTF2_Archive_CloseEvtFiles(self->archive);
    map_free(&definer.strings);
    map_free(&definer.hosts);
    free(definer.members);
    return written && !definer.failed;
}
