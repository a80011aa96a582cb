/* What the calls on all four kinds of handle share. Each handle starts with its remote. */
#pragma once

#include "librgma/api/exception.h"
#include "librgma/publisher.h"

struct RGMAPrimaryProducer_S {
    struct publisher publisher;
};

/* Learns the table's columns now, so that typed rows can be held if the server is away by then.
 * A failure is left for their first insert to meet, since text needs no right to the definition. */
void rows_prepare(struct publisher *publisher, struct outlet *outlet);

/* Locks the handle. A null one is reported, and gives false. */
bool handle_enter(void *handle, RGMAException **exception);
/* Unlocks it, and reports. */
void handle_leave(void *handle, int status, const struct error *err, RGMAException **exception);

/* Reports a null handle, and gives whether there is one. */
bool handle_check(const void *handle, RGMAException **exception);
/* Returns whether the handle is to be freed. A null one is not, and is no error. */
bool handle_end(void *handle, const char *operation, RGMAException **exception);
RGMAResourceEndpoint *handle_endpoint(void *handle, RGMAException **exception);

int handle_read_terms(struct producer_terms *terms, RGMAStorageType storage, const char *name,
                      RGMASupportedQueries queries, struct error *err);
