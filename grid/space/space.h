/* The process that keeps a space, or one part of it, and all the spaces nested in it. */
#pragma once

#include "grid/link/member.h"

/* Each list is of subjects, as subjects_include() takes them. The owner may do all. */
struct space_terms {
    const char *name, *folder;
    const char *readers, *putters, *takers;
    int64_t quota;
};

/* Serves it from the event loop. */
int space_start(const struct member *member, struct space_terms terms, struct error *err);
void space_stop(void);
