/* read_events FILE: merges a trace of ours, or an OTF2 archive, and prints how many events it has.
 */
#include "common/base/log.h"
#include "grm/merge/merge.h"

#include <otf2/otf2.h>
#include <stdio.h>

static uint64_t read_ours(const char *path)
{
    struct error err;
    struct merge merge = {.reader.trace = trace_open(path, log_warning, &err)};
    uint64_t count = 0;

    for (struct event event; merge.reader.trace && merge_next(&merge, &event, &err) > 0;)
        count += event.kind < EVENT_KIND_COUNT && event.time != NONE && event.thread;
    return count;
}

static OTF2_CallbackCode select_location(void *reader, OTF2_LocationRef location, OTF2_StringRef,
                                         OTF2_LocationType, uint64_t, OTF2_LocationGroupRef)
{
    return OTF2_Reader_SelectLocation(reader, location) ? OTF2_CALLBACK_ERROR
                                                        : OTF2_CALLBACK_SUCCESS;
}

/* The simulated job has one thread in each process, so its locations count from 0. */
static uint64_t read_otf2(const char *path)
{
    OTF2_Reader *reader = OTF2_Reader_Open(path);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    uint64_t locations = 0, count = 0;

    OTF2_Reader_SetSerialCollectiveCallbacks(reader);
    OTF2_Reader_GetNumberOfLocations(reader, &locations);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, select_location);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, OTF2_Reader_GetGlobalDefReader(reader),
                                           callbacks, reader);
    OTF2_Reader_ReadAllGlobalDefinitions(reader, OTF2_Reader_GetGlobalDefReader(reader), &count);
    OTF2_Reader_OpenEvtFiles(reader);
    for (uint64_t location = 0; location < locations; location++)
        OTF2_Reader_GetEvtReader(reader, location);
    OTF2_Reader_ReadAllGlobalEvents(reader, OTF2_Reader_GetGlobalEvtReader(reader), &count);
    return count;
}

int main(int argc, char **argv)
{
    uint64_t count = argc != 2 ? 0 : (strstr(argv[1], ".otf2") ? read_otf2 : read_ours)(argv[1]);

    printf("%llu\n", (unsigned long long)count);
    return !count;
}
