/* The files in FILE.spool/, in which monitors leave the frames that they could not deliver. */
#pragma once

#include "grm/link/spool.h"
#include "grm/merge/ledger.h"

#include <sys/types.h>

/* Start with it zeroed but for the first three. */
struct spools {
    char folder[PATH_MAX];
    uid_t owner;     /* the files of others are passed by */
    const char *job; /* and those of other jobs, unless this is NULL */
    struct map files;
};

/* It gets a frame that ends at the reader's offset, and is to note it in the ledger. */
typedef int spool_visitor(void *context, struct frame *frame, const struct frame_reader *reader,
                          struct error *err);

/* Visits the frames that the ledger does not have yet. Unless it is `final`, those after a gap wait
 * for the frames that are missing. */
int spools_read(struct spools *spools, const struct ledger *ledger, bool final,
                spool_visitor *visit, void *context, struct error *err);
/* After the final reading: tells of each file that could not be read whole. */
typedef void spool_warner(void *context, const char *warning);
void spools_describe_damage(const struct spools *spools, spool_warner *warn, void *context);
/* Removes the files that have been read to their end. */
void spools_remove(struct spools *spools);
/* Removes those that another run than this one has left. */
void spools_remove_earlier(const struct spools *spools, int64_t run);
void spools_free(struct spools *spools);
