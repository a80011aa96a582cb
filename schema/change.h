/* The changes to a table's definition, as edits of its document. */
#pragma once

#include "common/base/caller.h"
#include "common/sql/create.h"
#include "schema/relation.h"

enum change_kind {
    CREATE_TABLE,
    CREATE_INDEX,
    CREATE_VIEW,
    DROP_TABLE,
    DROP_INDEX,
    DROP_VIEW,
    SET_RULES,
    ADD_COLUMN,
    DROP_COLUMN,
    MODIFY_COLUMN,
};

struct change {
    enum change_kind kind;
    const char *vdb;
    const char *statement; /* for the three CREATEs */
    const char *target;    /* otherwise: the table or view */
    bool of_view;          /* what the target must be, unless rules are set */
    const char *item;      /* the index or column */
    const char *type;      /* of a table's column that is added or modified */
    const char *const *rules;
    size_t rule_count;

    /* What change_parse() finds in the statement. */
    struct table table;
    struct column_list list;
};

/* Fills in `target`. Free the change even after a failure. */
int change_parse(struct change *change, struct error *err);
void change_free(struct change *change);

/* Gives the document as it would be afterwards, or NULL for no table. `target` is NULL if there is
 * none of that name. `creator` is NULL for a table of a VDB file. */
int change_apply(const struct change *change, const struct relation *target,
                 const struct caller *creator, json_t **document, struct error *err);
