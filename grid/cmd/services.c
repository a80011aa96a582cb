/* rgma-grid engine, space and bank, which serve until they are stopped. */
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "grid/bank/bank.h"
#include "grid/cmd/command.h"
#include "grid/engine/engine.h"
#include "grid/space/space.h"
#include "grid/space/tuple.h"
#include "grid/task/child.h"

#include <sched.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signal is the way to stop a service, and no failure. */
static int serve(void (*stop)(void))
{
    int status = loop_run();

    stop();
    return status > EXIT_SIGNALLED ? EXIT_SUCCESS : status;
}

static int run_engine(struct options *options)
{
    const struct needs *given = &options->needs;
    int64_t memory = given->megabytes ?: sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2 >> 20;
    cpu_set_t cores;
    struct error err;

    sched_getaffinity(0, sizeof cores, &cores);

    struct engine_terms terms = {{given->cores ?: CPU_COUNT(&cores), memory,
                                  given->disk_megabytes ?: memory, given->seconds ?: 24 * 60 * 60},
                                 {options->processes ?: 256, buffer_text(&options->shared)},
                                 options->price,
                                 buffer_text(&options->allowed)};
    const struct member *member = command_join(options, &err);
    if (!member || engine_start(member, terms, &err) < 0)
        return command_fail(EXIT_FAILURE, &err);
    log_news("offering %lld cores and %lld MB as %s", (long long)terms.has.cores, (long long)memory,
             member->subject);
    return serve(engine_stop);
}

const struct command engine_command = {
    "engine",
    "[OPTION]...",
    "Offer this machine for tasks, each of which is confined.\n\n"
    "  --allow SUBJECT      serve this user too, or with '*' anyone; it may be repeated\n"
    "  --price CREDITS      what others pay for a core and a minute (0)\n"
    "  --cores N            for all tasks together (all)\n"
    "  --memory MB          the same, their files included (half of the machine's)\n"
    "  --disk MB            the most for one task's files (that too)\n"
    "  --time SECONDS       the longest that one may run (86400)\n"
    "  --processes N        the most processes and threads that one may have (256)\n"
    "  --share PATH         let tasks read this too, as they can /usr; it may be repeated\n"
    "  --server URL         the R-GMA server\n",
    "server allow price cores memory disk time processes share ",
    0,
    0,
    run_engine,
};

static int find_folder(char folder[PATH_MAX], const char *name, const char *host, struct error *err)
{
    char own[HOST_NAME_MAX + SPACE_MAX_NAME + 20];
    int start = snprintf(own, sizeof own, "rgma-grid/%s/", host);

    snprintf(own + start, sizeof own - (size_t)start, "%s", name);
    for (char *slash = own + start; (slash = strchr(slash, '/'));)
        *slash = '+';
    return file_user_folder(folder, "XDG_DATA_HOME", ".local/share", own, err);
}

static int run_space(struct options *options)
{
    static char folder[PATH_MAX];
    struct space_terms terms = {
        options->operands[0],           options->data ? options->data : folder,
        buffer_text(&options->readers), buffer_text(&options->putters),
        buffer_text(&options->allowed), (options->quota ?: 16384) << 20};
    struct error err;

    umask(077);

    const struct member *member =
        space_check_name(terms.name, &err) < 0 ? NULL : command_join(options, &err);
    if (!member || (!options->data && find_folder(folder, terms.name, member->host, &err) < 0) ||
        space_start(member, terms, &err) < 0)
        return command_fail(EXIT_FAILURE, &err);
    log_news("keeping the space %s in %s", terms.name, terms.folder);
    return serve(space_stop);
}

const struct command space_command = {
    "space",
    "[OPTION]... NAME",
    "Keep a tuple space, or one more part of it, and the spaces nested in it.\n\n"
    "  --data DIR            its folder (~/.local/share/rgma-grid/HOST/NAME)\n"
    "  --quota MB            refuse puts while it holds more than this (16384)\n"
    "  --allow SUBJECT       let this user put, read and take, or with '*' anyone\n"
    "  --allow-read SUBJECT  only read\n"
    "  --allow-put SUBJECT   only put; all three may be repeated\n"
    "  --server URL          the R-GMA server\n",
    "server data quota allow allow-read allow-put ",
    1,
    1,
    run_space,
};

static int run_bank(struct options *options)
{
    struct bank_terms terms = {options->operands[0], (options->period ?: 10000) * MILLISECOND,
                               ((options->top_up ?: 3600000) + 999) / 1000 * SECOND};
    struct error err;
    const struct member *member = command_join(options, &err);

    if (!member || bank_start(member, terms, &err) < 0)
        return command_fail(EXIT_FAILURE, &err);
    log_news("keeping the accounts as %s", member->subject);
    return serve(bank_stop);
}

const struct command bank_command = {
    "bank",
    "[OPTION]... CAPS",
    "Keep the accounts, as the owner of the R-GMA server.\n\n"
    "Each line of the file CAPS has a member's cap in credits, and then their subject. The bank follows\n"
    "changes to it.\n\n"
    "  --period SECONDS     how often running work is charged (10)\n"
    "  --top-up SECONDS     how often each allowance is brought to its cap (3600)\n"
    "  --server URL         the R-GMA server\n",
    "server period top-up ",
    1,
    1,
    run_bank,
};
