#include "cli/commands/commands.h"

#include <strings.h>

static const char overview[] =
    "R-GMA shows the rows of many producers as one SQL database. Try:\n\n"
    "  create table Load (Host text primary key, Jobs integer)\n"
    "  insert into Load values ('a', 3), ('b', 5), ('a', 4)\n"
    "  select * from Load\n\n"
    "That is a latest query: it gives the newest row for each key. After \"set query H\" you get\n"
    "the whole history, and after \"set query C\" each new row as it comes, until Ctrl-C.\n\n"
    "A statement that is plainly unfinished goes on over more lines, up to a semicolon.\n"
    "Tab completes commands, tables and columns. \"help example\" has more to try.\n";

static const struct {
    const char *name, *script;
} examples[] = {
    {"producerconsumer", "# Publish rows that can be queried for an hour.\n"
                         "create table Queue (Name text primary key, Waiting integer)\n"
                         "set pp hrp 1 hours\nset pp lrp 1 hours\n"
                         "insert into Queue values ('short', 7), ('long', 40)\n"
                         "show producers of Queue in full\nselect * from Queue\n"},
    {"queries", "# The same rows, asked for in three ways.\n"
                "create table Heat (Room text primary key, Celsius real)\n"
                "insert into Heat values ('hall', 20.5), ('hall', 22), ('lab', 18)\n"
                "select * from Heat\n"
                "set query H\nselect Room, avg(Celsius) from Heat group by Room\n"
                "set query C 1 minutes\nset timeout 1 seconds\n"
                "select ** from Heat where Celsius > 20\n"},
    {"schema", "# A table that all users may read and publish, and a view of it.\n"
               "rules add ::RW\ncreate table Disk (Host text primary key, Free bigint)\n"
               "alter table Disk add Path text\nrules delete 0\nrules add ::R\n"
               "create view Hosts as select Host from Disk\ndescribe Disk\ndrop table Disk\n"},
};

static int show_example(struct invocation *call)
{
    if (call->rest.kind == TOKEN_END)
        puts("Each is a script, which \"help example NAME\" prints:");
    for (size_t i = 0; i < COUNT_OF(examples); i++) {
        const char *script = examples[i].script;

        if (call->rest.kind == TOKEN_END)
            printf("  %-18s%.*s\n", examples[i].name, (int)strcspn(script + 2, "\n"), script + 2);
        else if (token_is(call->rest, examples[i].name))
            return fputs(script, stdout);
    }
    return call->rest.kind == TOKEN_END
               ? 0
               : token_unexpected(call->rest, "a name that \"help example\" lists", &call->err);
}

static int show_commands(struct invocation *call)
{
    enum { SUMMARY_AT = 44 };
    const char *topic = call->rest.text;
    int shown = 0;

    for (const struct command *command = commands; command->words; command++) {
        if (!command->summary || strncasecmp(command->words, topic, strlen(topic)) != 0)
            continue;

        int width = printf("  %s %s", command->words, command->arguments);
        printf("%s%*s%s\n", width < SUMMARY_AT ? "" : "\n",
               width < SUMMARY_AT ? SUMMARY_AT - width : SUMMARY_AT, "", command->summary);
        shown++;
    }
    if (!*topic)
        puts("\nNew here? Type \"help overview\".");
    return shown ? 0 : token_unexpected(call->rest, "a command, overview or example", &call->err);
}

int run_help(struct invocation *call)
{
    int status = token_accept(&call->rest, "OVERVIEW")           ? fputs(overview, stdout)
                 : token_accept(&call->rest, "EXAMPLE EXAMPLES") ? show_example(call)
                                                                 : show_commands(call);

    fflush(stdout);
    return status;
}
