/* The subcommands of rgma-grid, and their options. */
#pragma once

#include "grid/farm/farm.h"

enum { EXIT_USAGE = 2 };

/* Whatever is not given is NULL, or 0. A list has a word on each line. */
struct options {
    const char *server, *format, *architecture, *space, *owner, *data;
    struct needs needs;
    int64_t processes, array, jobs, quota;
    int64_t price, max_price;
    int64_t wait, lease, period, top_up; /* in milliseconds */
    struct buffer allowed, readers, putters, trusted, files, shared;
    bool traces, uses_engines, is_text;
    const char *farm_option; /* the last of FARM_OPTIONS that was given */
    char **operands, **argv;
    int operand_count;
};

struct command {
    const char *name, *synopsis, *help;
    const char *options; /* their names, with a space after each */
    int least_operands, most_operands;
    int (*run)(struct options *options);
};

extern const struct command engine_command, submit_command, list_command, cancel_command,
    dispatch_command, barrier_command, space_command, put_command, read_command, take_command,
    finish_command, release_command, renew_command, bank_command, balance_command;

/* Exits after --help, or a mistake. */
struct options options_read(const struct command *command, int argc, char **argv);

/* The server that the options or the settings name, or else the user's own, which it starts. */
const struct site *options_site(const struct options *options, struct error *err);
/* Joins that server, and starts the event loop. */
const struct member *command_join(const struct options *options, struct error *err);
/* Logs the error, and returns `status`. */
int command_fail(int status, const struct error *err);

#define FARM_OPTIONS "server file cores memory disk time architecture max-price trust space owner "
#define FARM_HELP \
    "  --file PATH          put this file or folder in each task's folder; it may be repeated\n" \
    "  --cores N            that each task needs (1)\n" \
    "  --memory MB          and its limit, files included (an engine's share for those cores)\n" \
    "  --disk MB            the limit on its files (that, or less if the engine says so)\n" \
    "  --time SECONDS       the limit on its time (the engine's)\n" \
    "  --architecture NAME  as uname -m has it (the program's)\n" \
    "  --max-price CREDITS  for a core and a minute (any)\n" \
    "  --trust SUBJECT      use that user's engines, although they are no member of the bank\n" \
    "  --space NAME         let the tasks use this tuple space, and those nested in it\n" \
    "  --owner SUBJECT      who runs that space (you)\n"
/* Fills in what those say. */
int farm_terms_read(struct farm_terms *terms, struct options *options, struct error *err);
