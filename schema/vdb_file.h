/* The files that define VDBs. */
#pragma once

#include "common/base/error.h"

#include <jansson.h>
#include <stdint.h>

/* How a server knows itself among a VDB's hosts. */
struct vdb_member {
    bool (*is_this_server)(const void *context, const char *host, int port);
    const void *context;
};

/* Reads each *.xml in `folder`, and appends to `vdbs` those that are not there yet:
 *
 *     {"name", "master": its URL or "", "hosts": [{"name", "port"}], "rules": [text],
 *      "tables": [a definition's document]}
 *
 * A VDB that lists hosts, but not this one, is logged and left out. */
int vdb_files_read(json_t *vdbs, const char *folder, struct vdb_member member, struct error *err);
/* Changes when a file in the folder does. */
uint64_t vdb_files_fingerprint(const char *folder);
