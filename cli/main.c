#include "cli/commands/commands.h"
#include "cli/diagnose.h"
#include "cli/explain.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shell/script.h"
#include "cli/shell/terminal.h"
#include "common/base/file.h"
#include "common/base/number.h"

#include <getopt.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_INTERRUPTED = 128 + SIGINT };

static const char usage[] =
    "Usage: rgma [--server URL] [--format grid|csv|json] [-c COMMAND]... [-f FILE] [VDB]\n"
    "       rgma [--server URL] browse [--port PORT]\n"
    "       rgma [--server URL] dump [VDB]\n"
    "       rgma [--server URL] check [VDB]\n"
    "Publish and query rows with SQL, and browse the registry.\n\n"
    "  -c COMMAND     run it and exit; all are run, even after a failure\n"
    "  -f FILE        run a script and exit\n"
    "  --server URL   https://HOST:PORT/R-GMA or unix:PATH. Without this, RGMA_URL or RGMA_HOME,\n"
    "                 it is a server of your own, which starts by itself\n"
    "  -h, --help     \"rgma -c help\" lists the commands\n"
    "  -v, --version\n\n"
    "browse shows the registry in a web browser; choose the port for an ssh tunnel. dump prints\n"
    "a script that defines the VDB's tables. check says what to fix in the set-up.\n"
    "The status is 1 if any command failed.\n";

struct options {
    const char *server, *file, *vdb, *port;
    const struct format *format;
    text_list commands;
    bool checks, browses;
};

static int read_operands(struct options *options, char **operands, struct error *err)
{
    if (*operands && !options->file && !options->commands.count &&
        token_is(token_at(*operands), "browse dump check")) {
        options->checks = token_is(token_at(*operands), "check");
        options->browses = token_is(token_at(*operands), "browse");
        if (text_list_add(&options->commands, *operands++, err) < 0)
            return -1;
    }
    if (options->port &&
        (!options->browses || !number_parse(options->port, 0, UINT16_MAX, &(int64_t){0})))
        return error_set(err, "--port is for rgma browse, and takes a number up to %d", UINT16_MAX);
    options->vdb = *operands && !options->browses ? *operands++ : "default";
    if (*operands)
        return error_set(err, "unexpected argument \"%s\"; see rgma --help", *operands);
    return options->file && options->commands.count
               ? error_set(err, "-c and -f cannot be used together")
               : 0;
}

static int read_options(struct options *options, int argc, char **argv, struct error *err)
{
    static const struct option known[] = {
        {"server", required_argument, NULL, 's'}, {"format", required_argument, NULL, 'F'},
        {"port", required_argument, NULL, 'p'},   {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},      {0}};

    for (int letter; (letter = getopt_long(argc, argv, "c:f:hv", known, NULL)) != -1;) {
        if (letter == '?')
            exit(EXIT_FAILURE);
        if (letter == 'h' || letter == 'v')
            exit(fputs(letter == 'h' ? usage : "rgma " PACKAGE_VERSION "\n", stdout) < 0);
        if (letter == 'F' && !(options->format = format_named(optarg)))
            return error_set(err, "the format must be grid, csv or json, not \"%s\"", optarg);
        if (letter == 'c' && text_list_add(&options->commands, optarg, err) < 0)
            return -1;
        if (letter == 'f' && options->file)
            return error_set(err, "-f can be given only once");
        options->file = letter == 'f' ? optarg : options->file;
        options->port = letter == 'p' ? optarg : options->port;
        options->server = letter == 's' ? optarg : options->server;
    }
    return read_operands(options, argv + optind, err);
}

static int run_commands(struct session *session, const text_list *texts, struct error *err)
{
    int status = 0;

    for (size_t i = 0; i < texts->count; i++) {
        FILE *file = fmemopen(texts->items[i], strlen(texts->items[i]), "r");

        if (!file)
            return error_no_memory(err);
        status |= script_run(session, file, "the command", false, err);
        fclose(file);
    }
    return status;
}

static int browse(const struct session *session, const char *port, struct error *err)
{
    char path[PATH_MAX];

    if (file_installed(path, "libexec/rgma-browse", err) < 0)
        return -1;
    execl(path, "rgma", port ? port : "0", session->own_server ? "own" : "named", NULL);
    return error_system(err, "cannot run %s", path);
}

static int run(struct session *session, const struct options *options, struct error *err)
{
    if (session_open(session, options->server, options->vdb, err) < 0)
        return -1;
    if (options->browses)
        return browse(session, options->port, err);
    interrupt_catch();
    if (options->file)
        return script_run_file(session, options->file, err);
    if (options->commands.count)
        return run_commands(session, &options->commands, err);
    if (!isatty(STDIN_FILENO))
        return script_run(session, stdin, "the input", false, err);
    terminal_run(session);
    return 0;
}

int main(int argc, char **argv)
{
    struct options options = {.format = &grid_format};
    struct error err = {0};

    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);

    int status = read_options(&options, argc, argv, &err);
    struct session session = {.format = options.format};
    if (status == 0)
        status = run(&session, &options, &err);
    if (interrupt_pending())
        complain("Interrupted");
    else if (status < 0 && *err.message)
        explain_failure(&session, NULL, &err);
    if (status < 0 && options.checks && *err.message)
        diagnose_connection(&err);
    if (session_close(&session, &err) < 0) {
        explain_failure(&session, NULL, &err);
        status = -1;
    }
    text_list_free(&options.commands);
    fflush(NULL);
    /* The libraries' own clearing up would be a tenth of a short run. */
    _Exit(interrupt_pending() ? EXIT_INTERRUPTED : status < 0);
}
