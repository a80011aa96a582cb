/* The shell's commands. */
#pragma once

#include "cli/session.h"

/* One command on its way. Its text has no semicolon at the end. */
struct invocation {
    struct session *session;
    const char *text;
    struct token rest; /* after the command's own words, and what has been read */
    struct error err;
};

typedef int command_function(struct invocation *call);

struct command {
    const char *words, *arguments, *summary;
    command_function *run;
};

/* It ends with NULL words. */
extern const struct command commands[];

/* Runs one command, records it in the history, and reports its failure. */
int command_run(struct session *session, const char *text);
bool command_starts_with(struct token word);

/* A file's name or the like, without blanks or quotes around it. It is held in `out`. */
const char *command_argument(const char *start, const char *end, struct buffer *out);

static inline const char *invocation_rest(const struct invocation *call, struct buffer *out)
{
    return command_argument(call->rest.text, strchr(call->rest.text, '\0'), out);
}

static inline int invocation_end(struct invocation *call)
{
    return token_expect_end(call->rest, &call->err);
}

static inline int invocation_table(struct invocation *call, struct table_name *table)
{
    return session_read_table(call->session, &call->rest, table, &call->err);
}

command_function run_select, run_insert, run_import, run_dump, run_check, run_help;
command_function run_create_table, run_create_view, run_create_index, run_alter_table,
    run_alter_view, run_drop_table, run_drop_view, run_drop_index, run_describe, run_show_tables,
    run_show_columns, run_show_indexes;
command_function run_rules_list, run_rules_add, run_rules_delete, run_rules_load, run_rules_store,
    run_show_rules;
command_function run_show_vdbs, run_show_producers, run_show_consumers, run_list_stores,
    run_drop_store, run_create_token, run_show_tokens, run_drop_token, run_show_user;
command_function run_set_query, run_set_timeout, run_set_format, run_set_pp, run_set_sp,
    run_show_query, run_show_timeout, run_show_pp, run_show_sp, run_use_vdb, run_use_producer,
    run_use_mediator;
command_function run_read, run_sleep, run_exit, run_show_history, run_write_history,
    run_clear_history;
