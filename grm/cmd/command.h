/* The subcommands of grm, and their options. */
#pragma once

#include "common/format/printer.h"
#include "grm/cmd/openmp.h"
#include "grm/export/export.h"
#include "grm/link/ticket.h"

#include <signal.h>

#define MONITOR_PROGRAM "libexec/grm-monitor"

enum { EXIT_USAGE = 2, EXIT_OWN_FAILURE = 125 };

struct options {
    const char *output, *server, *html, *format_name, *job, *owner;
    const char *listen;          /* HOST:PORT, or NULL if it was not given */
    const struct format *format; /* NULL if none was asked for */
    int port;
    int64_t max_size; /* 0 if none was given */
    enum openmp_choice openmp;
    text_list included, excluded;
    enum delivery delivery;
    bool view, follow, revoke;
    char **operands; /* ends with NULL */
};

enum { ANY_COMMAND = -1, ANY_COMMAND_OR_NONE = -2 };

struct command {
    const char *name, *synopsis, *help;
    const char *letters; /* of the options that it takes, as options.c names them */
    int operand_count;   /* or one of the two above */
    int (*run)(const struct options *options); /* returns the exit status */
};

extern const struct command run_command, sql_command, stream_command, view_command, doctor_command,
    report_command, hang_command, top_command, diff_command, export_command, exec_command,
    watch_command, jobs_command, share_command, collect_command;

/* `argv` starts with the subcommand's name. Exits after --help, or a mistake. */
int command_run(const struct command *command, int argc, char **argv);

/* The server that --server names, or the settings; or else the user's own, which it starts. */
const struct site *options_site(const struct options *options, struct error *err);
/* As in 20270104-171500-4711: the time of the first call, and the process. */
const char *run_name(void);

/* Logs the failure if `status` is negative, and returns the exit status. */
int command_finish(int status, const struct error *err);

/* Prints the result of `sql` on the trace at `path`. */
int sql_print(const char *path, const char *sql, const struct format *format, bool follow,
              struct error *err);
int sql_print_result(struct trace_catalog *catalog, const char *sql, const struct format *format,
                     FILE *out, struct error *err);
/* Prints lines that hold a trace's text, with nothing in them that a terminal would obey. */
void print_lines(const char *text);

/* Appends what grm hang prints. Returns 1 for a deadlock, 0 for none, or -1. */
int hang_describe(struct trace_catalog *catalog, struct buffer *out, struct error *err);
/* The result gets its name only once it is whole. */
int export_safely(export_writer *write, struct trace *trace, const char *path, struct error *err);
