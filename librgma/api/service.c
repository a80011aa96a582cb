/* The registry, and the calls of RGMAService. */
#include "librgma/api/results.h"

enum { URL, ID, SECONDARY, CONTINUOUS, STATIC, HISTORY, LATEST, PREDICATE, RETENTION, ENTRY_WIDTH };

static RGMAProducerTableEntry read_entry(struct making *making, const char *const *cells)
{
    RGMAResourceEndpoint *endpoint = making_array(making, 1, sizeof *endpoint);

    if (endpoint)
        *endpoint = (RGMAResourceEndpoint){(int)strtol(cells[ID], NULL, 10),
                                           making_text(making, cells[URL])};
    return (RGMAProducerTableEntry){endpoint,
                                    reply_is_true(cells[SECONDARY]),
                                    reply_is_true(cells[CONTINUOUS]),
                                    reply_is_true(cells[STATIC]),
                                    reply_is_true(cells[HISTORY]),
                                    reply_is_true(cells[LATEST]),
                                    making_text(making, cells[PREDICATE]),
                                    (int)strtol(cells[RETENTION], NULL, 10)};
}

RGMAProducerTableEntryList *RGMARegistry_getAllProducersForTable(const char *vdbName,
                                                                 const char *tableName,
                                                                 RGMAException **exception)
{
    struct request request = {"RegistryServlet", .operation = "getAllProducersForTable"};
    struct making making = {0};

    request_add_text(&request, "vdbName", vdbName);
    request_add_text(&request, "canForward", "true");
    request_add_text(&request, "tableName", tableName);

    int rows = making_ask(&making, &request, ENTRY_WIDTH, NO_CELL);
    RGMAProducerTableEntryList *list = making_array(&making, 1, sizeof *list);
    if (list)
        *list = (RGMAProducerTableEntryList){
            rows, making_array(&making, (size_t)rows, sizeof *list->producerTableEntry)};
    for (int i = 0; list && !making.failed && i < rows; i++)
        list->producerTableEntry[i] =
            read_entry(&making, &making.reply.cells.items[i * ENTRY_WIDTH]);
    if (making_finish(&making, exception))
        return list;
    RGMA_freeProducerTableEntryList(list);
    return NULL;
}

#define SERVICE_REQUEST(name) (&(struct request){"RGMAService", .operation = (name)})

RGMATupleStoreList *RGMA_listTupleStores(RGMAException **exception)
{
    struct making making = {0};
    int rows = making_ask(&making, SERVICE_REQUEST("listTupleStores"), 3, NO_CELL);
    RGMATupleStoreList *list = making_array(&making, 1, sizeof *list);

    if (list)
        *list = (RGMATupleStoreList){rows,
                                     making_array(&making, (size_t)rows, sizeof *list->tupleStore)};
    for (int i = 0; list && !making.failed && i < rows; i++)
        list->tupleStore[i] = (RGMATupleStore){making_text(&making, making_cell(&making, 3, i, 0)),
                                               reply_is_true(making_cell(&making, 3, i, 1)),
                                               reply_is_true(making_cell(&making, 3, i, 2))};
    if (making_finish(&making, exception))
        return list;
    RGMA_freeTupleStoreList(list);
    return NULL;
}

void RGMA_dropTupleStore(const char *logicalName, RGMAException **exception)
{
    struct request *request = SERVICE_REQUEST("dropTupleStore");
    struct making making = {0};

    request_add_text(request, "logicalName", logicalName);
    making_ask(&making, request, 1, NO_CELL);
    making_finish(&making, exception);
}

int RGMA_getTerminationInterval(RGMAException **exception)
{
    struct making making = {0};

    making_ask(&making, SERVICE_REQUEST("getTerminationInterval"), 1, NO_CELL);

    int interval = making.failed ? -1 : reply_as_number(&making.reply, &making.err);
    making.failed = interval < 0;
    making_finish(&making, exception);
    return interval;
}

char *RGMA_getVersion(RGMAException **exception)
{
    struct making making = {0};
    int rows = making_ask(&making, SERVICE_REQUEST("getVersion"), 1, NO_CELL);
    char *version = making_text(&making, rows ? making_cell(&making, 1, 0, 0) : "");

    making_finish(&making, exception);
    return version;
}
