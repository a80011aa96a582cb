#include "common/base/log.h"
#include "common/web/desktop.h"
#include "grm/cmd/command.h"
#include "grm/prove/prove.h"

static int run(const struct options *options)
{
    sigset_t signals = stop_signals();
    struct error err;

    sigprocmask(SIG_BLOCK, &signals, NULL);

    struct prove *prove = prove_start(options->operands[0], options->port, &err);
    if (!prove)
        return command_finish(-1, &err);
    log_line("view %s", prove_url(prove));
    desktop_show_until_stopped(prove_url(prove));
    prove_stop(prove);
    return EXIT_SUCCESS;
}

const struct command view_command = {
    "view",
    "[--port PORT] FILE",
    "Draw a trace in a browser, with PROVE, until Ctrl-C.\n\n"
    "It prints an address on 127.0.0.1, which holds the token that the page needs.\n"
    "  --port PORT   listen there, as for an ssh tunnel (default: any free port)\n",
    "p",
    1,
    run,
};
