#include "common/base/clock.h"
#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "server/data_folder.h"
#include "server/server.h"

#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "Usage: rgmad [OPTION]...\n"
    "Run an R-GMA server in the foreground, on the socket DIR/rgmad.sock.\n\n"
    "  --data DIR      its folder (default ~/.local/share/rgma/HOST)\n"
    "  --vdb-dir DIR   more VDB definitions; they replace installed ones of the same name\n"
    "  --memory MB     keep this much of the stores in memory, and the rest on disk (256)\n"
    "  --quota MB      refuse inserts while the stores hold more than this (8192)\n"
    "  --history MB    keep only the newest MB of each table of each producer, once every\n"
    "                  consumer has read the rest (no limit)\n"
    "  --private URL   for a program that runs a server of its own: use no folder, serve the\n"
    "                  socket on descriptor 3 as URL, and stop when standard input ends\n"
    "  --help, --version\n";

enum { PRIVATE_LISTENER = 3, EXIT_USAGE = 2 };

struct options {
    const char *data, *vdb_folder, *private_url;
    struct storage_limits limits;
};

static size_t megabytes(const char *text)
{
    int64_t count;

    if (number_parse(text, 1, INT32_MAX, &count))
        return (size_t)count * MIB;
    log_line("\"%s\" is not a number of megabytes", text);
    exit(EXIT_USAGE);
}

static struct options read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"data", required_argument, NULL, 'd'},
        {"vdb-dir", required_argument, NULL, 'v'},
        {"memory", required_argument, NULL, 'm'},
        {"quota", required_argument, NULL, 'q'},
        {"history", required_argument, NULL, 'k'},
        {"private", required_argument, NULL, 'p'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    struct options options = {.limits = {256 * MIB, 8 * GIB, SIZE_MAX}};

    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'd')
            options.data = optarg;
        else if (option == 'v')
            options.vdb_folder = optarg;
        else if (option == 'p')
            options.private_url = optarg;
        else if (option == 'm')
            options.limits.memory = megabytes(optarg);
        else if (option == 'q')
            options.limits.quota = megabytes(optarg);
        else if (option == 'k')
            options.limits.history = megabytes(optarg);
        else if (option == '?')
            exit(EXIT_USAGE);
        else
            exit(fputs(option == 'h' ? usage : "rgmad " PACKAGE_VERSION "\n", stdout) < 0);
    }
    if (optind < argc) {
        log_line("unexpected argument \"%s\"; see rgmad --help", argv[optind]);
        exit(EXIT_USAGE);
    }
    return options;
}

/* Call before any thread starts, so that all of them inherit the mask. */
static int catch_stop_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static int serve(int listener, const char *url, const char *folder, const struct options *options,
                 struct error *err)
{
    struct pollfd stop = {options->private_url ? STDIN_FILENO : catch_stop_signals(), POLLIN, 0};
    char installed[PATH_MAX];
    const char *vdb_folders[] = {options->vdb_folder, installed, NULL};
    struct server_settings settings = {url, folder, vdb_folders + !options->vdb_folder,
                                       options->limits};
    struct server server = {0};

    if (file_installed(installed, "share/rgma/vdb", err) < 0)
        return -1;

    int status = server_start(&server, listener, &settings, err);
    if (status == 0 && !options->private_url)
        log_line("listening on %s", url);
    while (status == 0 && poll(&stop, 1, 1000) <= 0)
        server_sweep(&server, clock_monotonic());
    server_stop(&server);
    return status;
}

static int serve_folder(const struct options *options, struct error *err)
{
    struct data_folder folder;
    int listener = data_folder_open(&folder, options->data, err);

    if (listener < 0)
        return -1;

    int status = serve(listener, folder.url, folder.path, options, err);
    data_folder_close(&folder);
    return status;
}

int main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);
    struct error err;

    umask(077);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if ((options.private_url
             ? serve(PRIVATE_LISTENER, options.private_url, file_temporary_folder(), &options, &err)
             : serve_folder(&options, &err)) == 0)
        return EXIT_SUCCESS;
    log_line("%s", err.message);
    return EXIT_FAILURE;
}
