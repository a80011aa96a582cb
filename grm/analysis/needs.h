/* What a process that is inside a call needs of the others. */
#pragma once

#include "grm/analysis/standings.h"
#include "grm/merge/members.h"

struct situation {
    const struct analysis *analysis;
    standing_list *standings;
    struct members members;
    pending_list posts, sends; /* those that have no partner yet */
    bool paired, failed;
};

/* Fills in needs, needs_all, may_go_on and hint. */
void needs_find(struct situation *situation, struct standing *standing);
