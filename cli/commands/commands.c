#include "cli/commands/commands.h"

#include "cli/explain.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "common/base/number.h"
#include "librgma/own_server.h"

#include <ctype.h>
#include <strings.h>

const struct command commands[] = {
    {"select", "...", "query, in the way that \"set query\" chose", run_select},
    {"with", "... select ...", "the same, with named subqueries", run_select},
    {"explain", "select ...", "which producers a query asks, and what runs where", run_select},
    {"insert", "into TABLE [(COLUMNS)] values (...), ...", "publish rows", run_insert},
    {"import", "FILE into TABLE", "publish CSV or JSON lines; - is standard input", run_import},
    {"create table", "TABLE (COLUMN TYPE, ...)", "with the current rules", run_create_table},
    {"create view", "VIEW as select COLUMNS from TABLE", "with the current rules", run_create_view},
    {"create index", "NAME on TABLE (COLUMNS)", "record an index", run_create_index},
    {"create token", "[for TIME] [LABEL]", "issue a token that acts as you", run_create_token},
    {"alter table", "TABLE add|modify COLUMN TYPE | drop COLUMN", "keeps its rows",
     run_alter_table},
    {"alter view", "VIEW add|drop COLUMN", "change what it shows", run_alter_view},
    {"drop table", "TABLE", "with its rows", run_drop_table},
    {"drop view", "VIEW", "its table stays", run_drop_view},
    {"drop index", "NAME on TABLE", "forget an index", run_drop_index},
    {"drop tuplestore", "NAME", "a named store, with its rows", run_drop_store},
    {"drop token", "ID", "revoke it", run_drop_token},
    {"describe", "TABLE", "its columns and their types", run_describe},
    {"show vdbs", "", "the virtual databases", run_show_vdbs},
    {"show tables", "", "of the current VDB", run_show_tables},
    {"show columns from", "TABLE", "their names, on one line", run_show_columns},
    {"show indexes of", "TABLE", "and their columns", run_show_indexes},
    {"show rules of", "TABLE", "who may read and publish it", run_show_rules},
    {"show producers of", "TABLE [in full]", "in full: hosts, predicates, rows, rates",
     run_show_producers},
    {"show consumers of", "TABLE", "its continuous queries", run_show_consumers},
    {"show tokens", "", "those that you issued", run_show_tokens},
    {"show user", "", "who the server takes you for", run_show_user},
    {"show query", "", "the query type", run_show_query},
    {"show timeout", "", "of queries", run_show_timeout},
    {"show pp", "", "the primary producer's settings", run_show_pp},
    {"show sp", "", "the secondary producer's settings", run_show_sp},
    {"show history", "", "the commands so far", run_show_history},
    {"list tuplestores", "", "your named stores", run_list_stores},
    {"set query", "C|L|H|S [TIME]", "continuous, latest, history, static; how far back",
     run_set_query},
    {"set timeout", "TIME|none", "which also ends a continuous query", run_set_timeout},
    {"set format", "grid|csv|json", "of results", run_set_format},
    {"set pp", "hrp TIME | lrp TIME | storage STORE", "retention; memory, database or a name",
     run_set_pp},
    {"set pp", "table TABLE [[where] PREDICATE | none]", "what all its rows meet", run_set_pp},
    {"set sp", "hrp TIME | storage STORE", "the same for the secondary producer", run_set_sp},
    {"set sp", "table TABLE [[where] PREDICATE | none]", "republish a table", run_set_sp},
    {"use vdb", "NAME", "where bare table names are", run_use_vdb},
    {"use producer", "URL ID", "query only that one", run_use_producer},
    {"use mediator", "", "query all producers again", run_use_mediator},
    {"rules list", "", "the current rules", run_rules_list},
    {"rules add", "RULE", "such as ::RW, which opens all rows to all users", run_rules_add},
    {"rules delete", "NUMBER", "from the current rules", run_rules_delete},
    {"rules load", "TABLE", "make its rules the current ones", run_rules_load},
    {"rules store", "TABLE", "give it the current rules", run_rules_store},
    {"dump", "", "print a script that defines the current VDB's tables", run_dump},
    {"check", "", "test a round trip through the server", run_check},
    {"read", "FILE", "run a script", run_read},
    {"write history", "FILE", "save the commands so far", run_write_history},
    {"clear history", "", "forget them", run_clear_history},
    {"sleep", "TIME", "a number, and seconds, minutes, hours or days", run_sleep},
    {"help", "[COMMAND | overview | example [NAME]]", "or ?", run_help},
    {"?", NULL, NULL, run_help},
    {"exit", "", "or quit, or Ctrl-D", run_exit},
    {"quit", NULL, NULL, run_exit},
    {"eof", NULL, NULL, run_exit},
    {0},
};

/* Moves past as many of the words as are there, and returns those that remain. */
static const char *accept_words(struct token *token, const char *words)
{
    for (size_t size; (size = strcspn(words, " ")); words += size + (words[size] == ' ')) {
        if (token->size != size || strncasecmp(token->text, words, size) != 0)
            break;
        *token = token_after(*token);
    }
    return words;
}

bool command_starts_with(struct token word)
{
    for (const struct command *command = commands; command->words; command++) {
        struct token token = word;

        if (accept_words(&token, command->words) != command->words)
            return true;
    }
    return false;
}

const char *command_argument(const char *start, const char *end, struct buffer *out)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;

    bool quoted = end - start > 1 && strchr("'\"", *start) && end[-1] == *start;
    buffer_append(out, start + quoted, (size_t)(end - start) - 2 * quoted);
    return buffer_text(out);
}

static int refuse_unknown(const char *text)
{
    struct token first = token_at(text);
    struct nearest nearest = {first.text, first.size, .name = ""};

    if (command_starts_with(first)) {
        complain("ERROR: Unknown command \"%.60s\"; see \"help %.*s\"", text, (int)first.size,
                 first.text);
        return -1;
    }
    for (const struct command *command = commands; command->words; command++)
        nearest_consider(&nearest, command->words, strcspn(command->words, " "));
    complain("ERROR: Unknown command \"%.*s\"; %s \"%s\"%s", (int)MIN(first.size, 60), first.text,
             *nearest.name ? "did you mean" : "see", *nearest.name ? nearest.name : "help",
             *nearest.name ? "?" : "");
    return -1;
}

static int dispatch(struct session *session, const char *text)
{
    for (const struct command *command = commands; command->words; command++) {
        struct invocation call = {session, text, .rest = token_at(text)};

        if (*accept_words(&call.rest, command->words))
            continue;

        /* The own server may have left while the user was away. */
        int status =
            session->own_server && own_server_reach(&call.err) < 0 ? -1 : command->run(&call);
        if (status < 0 && *call.err.message && !interrupt_pending())
            explain_failure(session, text, &call.err);
        return status < 0 || interrupt_pending() ? -1 : 0;
    }
    return refuse_unknown(text);
}

int command_run(struct session *session, const char *text)
{
    if (!session->script_depth)
        text_list_add(&session->history, text, &(struct error){0});

    int status = dispatch(session, text);
    if (status < 0 && strstr(text, "\u00a0"))
        complain(
            "The command has a no-break space, as text from a web page may. Type a plain one.");
    return status;
}
