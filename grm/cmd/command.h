/* The subcommands of grm, and their options. */
#pragma once

#include "common/format/printer.h"
#include "grm/cmd/openmp.h"

#include <signal.h>

enum { EXIT_USAGE = 2, EXIT_OWN_FAILURE = 125 };

struct options {
    const char *output, *server;
    const struct format *format; /* NULL if none was asked for */
    int port;
    int64_t max_size; /* 0 if none was given */
    enum openmp_choice openmp;
    ARRAY(char *) patterns; /* of functions, each after + to include or - to exclude */
    bool view, follow;
    char **operands; /* ends with NULL */
};

enum { ANY_COMMAND = -1, ANY_COMMAND_OR_NONE = -2 };

struct command {
    const char *name, *synopsis, *help;
    const char *letters; /* of the options that it takes, as options.c names them */
    int operand_count;   /* or one of the two above */
    int (*run)(const struct options *options); /* returns the exit status */
};

extern const struct command run_command, sql_command, stream_command, view_command, doctor_command;

/* `argv` starts with the subcommand's name. Exits after --help, or a mistake. */
struct options options_read(const struct command *command, int argc, char **argv);

/* Logs the failure if `status` is negative, and returns the exit status. */
int command_finish(int status, const struct error *err);

/* Prints the result of `sql` on the trace at `path`. */
int sql_print(const char *path, const char *sql, const struct format *format, bool follow,
              struct error *err);
