/* Rules say who may do what. A list of them is a JSON array of texts, each either
 *
 *     predicate:credentials:action   a data rule, for the rows of a table or view; or
 *     credentials:action             a schema rule, for its definition or for a whole VDB.
 *
 * They only grant, and one that matches is enough. A colon inside quotes is only text. */
#pragma once

#include "common/base/caller.h"
#include "common/table/condition.h"

#include <jansson.h>

enum rule_place { RULE_OF_TABLE, RULE_OF_VIEW, RULE_OF_VDB };

/* Appends the rule, without blanks around its colons and with its actions in order. */
int rules_add(json_t *rules, const char *text, enum rule_place place, struct error *err);
/* Checks that the predicates suit the table. */
int rules_check(const json_t *rules, const struct table *table, struct error *err);
bool rules_have_schema_rule(const json_t *rules);

/* Whether a schema rule gives the caller this action: 'C', 'R' or 'W'. */
bool rules_allow(const json_t *rules, const struct caller *caller, char action);
/* The rows for which the data rules give the caller 'R' or 'W'. *where is NULL for all rows. */
int rules_condition(const json_t *rules, const struct table *table, const struct caller *caller,
                    char action, struct condition **where, struct error *err);
