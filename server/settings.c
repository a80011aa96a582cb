#include "server/settings.h"

#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/number.h"

#include <getopt.h>
#include <stdio.h>
#include <unistd.h>

#define GRID_SECURITY "/etc/grid-security/"
enum { EXIT_USAGE = 2 };

static const char usage[] =
    "Usage: rgmad [OPTION]...\n"
    "Run an R-GMA server in the foreground, on the socket DIR/rgmad.sock.\n"
    "It follows changes to its certificate, CA and VDB files; SIGHUP reads them at once.\n\n"
    "  --data DIR           its folder (~/.local/share/rgma/HOST)\n"
    "  --vdb-dir DIR        VDB files, which replace installed ones of the same name\n"
    "                       ($RGMA_HOME/var/rgma-server/vdb, if that exists)\n"
    "  --secondaries DIR    keep a secondary producer running for each of these rgma-sp files\n"
    "                       ($RGMA_HOME/etc/rgma-sp-manager, if that exists)\n\n"
    "  --listen HOST:PORT   serve HTTPS too; :PORT is all addresses\n"
    "  --cert FILE          the host's certificate (" GRID_SECURITY "hostcert.pem)\n"
    "  --key FILE           and its key (" GRID_SECURITY "hostkey.pem)\n"
    "  --ca-dir DIR         hashed CA certificates and CRLs (" GRID_SECURITY "certificates)\n"
    "  --voms-dir DIR       the VOMS servers to believe (" GRID_SECURITY "vomsdir)\n"
    "  --client-acl FILE    the hosts that may create producers and consumers\n"
    "                       ($RGMA_HOME/etc/rgma-server/client-acl.txt, if that exists)\n"
    "  --allow-tls10        admit TLS 1.0, which is all that R-GMA 6's C and C++ libraries speak\n"
    "  --any-handler-host   let an on-demand producer name a handler on another host\n\n"
    "  --postgres URI       share the schema and the registry with the other servers of this database;\n"
    "                       a password goes in ~/.pgpass, since anyone can read a command line\n"
    "  --stores-in-postgres keep named stores there too, as tables that psql can read\n\n"
    "  --memory MB          keep this much of the stores in memory, and the rest on disk (256)\n"
    "  --quota MB           refuse inserts while unnamed stores hold more than this (8192)\n"
    "  --named-quota MB     the same for named stores (the disk's room; no limit in PostgreSQL)\n"
    "  --latest-memory MB   the same for latest rows (half of the machine's memory)\n"
    "  --query-memory MB    what all queries may hold (a quarter of it)\n"
    "  --message-memory MB  what all requests and replies may hold (an eighth of it)\n"
    "  --connections N      how many all users may have (5600)\n"
    "                       Of each of these six, one user gets three quarters of what others leave.\n"
    "  --history MB         keep only the newest MB of each table of each unnamed store, once\n"
    "                       every consumer has read the rest (no limit)\n"
    "  --termination-interval SECONDS   close a resource whose client is silent so long (900)\n"
    "  --idle-exit SECONDS  stop after so long without a call, unless that would lose rows\n"
    "  --private URL        for a program that runs a server of its own: keep nothing, serve only\n"
    "                       this user, on descriptor 3, and stop when standard input ends;\n"
    "                       with --listen it makes its own certificate, and takes only tokens\n"
    "  --help, --version\n";

static int64_t number(const char *text, int64_t low, int64_t high, const char *what)
{
    int64_t value;

    if (number_parse(text, low, high, &value))
        return value;
    log_line("\"%s\" is not %s", text, what);
    exit(EXIT_USAGE);
}

static size_t megabytes(const char *text)
{
    return (size_t)number(text, 1, INT32_MAX, "a number of megabytes") * MIB;
}

static void read_address(struct server_settings *settings, const char *text)
{
    const char *colon = strrchr(text, ':');

    if (!colon) {
        log_line("\"%s\" is not HOST:PORT", text);
        exit(EXIT_USAGE);
    }

    int bracket = *text == '[' && colon[-1] == ']';
    settings->listens = true;
    settings->port = (int)number(colon + 1, 0, UINT16_MAX, "a port");
    snprintf(settings->host, sizeof settings->host, "%.*s", (int)(colon - text) - 2 * bracket,
             text + bracket);
}

/* Where an R-GMA 6 site has it, or NULL. */
static const char *in_rgma_home(char path[PATH_MAX], const char *name)
{
    const char *home = getenv("RGMA_HOME");

    snprintf(path, PATH_MAX, "%s/%s", home ? home : "", name);
    return home && *home && access(path, F_OK) == 0 ? path : NULL;
}

static void take(struct server_settings *settings, int letter)
{
    const char **texts[128] = {
        ['d'] = &settings->data,        ['v'] = &settings->vdb_folder,
        ['p'] = &settings->private_url, ['P'] = &settings->postgres,
        ['c'] = &settings->certificate, ['k'] = &settings->key,
        ['a'] = &settings->ca_folder,   ['o'] = &settings->voms_folder,
        ['L'] = &settings->client_list, ['s'] = &settings->secondaries_folder};
    size_t *sizes[128] = {['m'] = &settings->limits.memory, ['q'] = &settings->quota,
                          ['N'] = &settings->named_quota,   ['R'] = &settings->latest_memory,
                          ['Q'] = &settings->query_memory,  ['M'] = &settings->message_memory,
                          ['H'] = &settings->limits.history};

    settings->stores_in_postgres |= letter == 'S';
    settings->admits_tls10 |= letter == '1';
    settings->any_handler_host |= letter == 'A';
    if (texts[letter])
        *texts[letter] = optarg;
    else if (sizes[letter])
        *sizes[letter] = megabytes(optarg);
    else if (letter == 'C')
        settings->connections =
            (size_t)number(optarg, 8, 1000000, "a number of connections, from 8 up");
    else if (letter == 'l')
        read_address(settings, optarg);
    else if (letter == 't' || letter == 'i')
        *(letter == 't' ? &settings->termination_interval : &settings->idle_exit) =
            number(optarg, 1, INT32_MAX, "a number of seconds") * SECOND;
    else if (letter == '?')
        exit(EXIT_USAGE);
    else if (letter == 'h' || letter == 'V')
        exit(fputs(letter == 'h' ? usage : "rgmad " PACKAGE_VERSION "\n", stdout) < 0);
}

struct server_settings server_settings_read(int argc, char **argv)
{
    static const struct option known[] = {
        {"data", required_argument, NULL, 'd'},
        {"vdb-dir", required_argument, NULL, 'v'},
        {"listen", required_argument, NULL, 'l'},
        {"cert", required_argument, NULL, 'c'},
        {"key", required_argument, NULL, 'k'},
        {"ca-dir", required_argument, NULL, 'a'},
        {"voms-dir", required_argument, NULL, 'o'},
        {"client-acl", required_argument, NULL, 'L'},
        {"allow-tls10", no_argument, NULL, '1'},
        {"any-handler-host", no_argument, NULL, 'A'},
        {"memory", required_argument, NULL, 'm'},
        {"quota", required_argument, NULL, 'q'},
        {"named-quota", required_argument, NULL, 'N'},
        {"latest-memory", required_argument, NULL, 'R'},
        {"query-memory", required_argument, NULL, 'Q'},
        {"message-memory", required_argument, NULL, 'M'},
        {"connections", required_argument, NULL, 'C'},
        {"history", required_argument, NULL, 'H'},
        {"termination-interval", required_argument, NULL, 't'},
        {"secondaries", required_argument, NULL, 's'},
        {"idle-exit", required_argument, NULL, 'i'},
        {"private", required_argument, NULL, 'p'},
        {"postgres", required_argument, NULL, 'P'},
        {"stores-in-postgres", no_argument, NULL, 'S'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {0},
    };
    static char vdb_folder[PATH_MAX], client_list[PATH_MAX], secondaries[PATH_MAX];
    struct server_settings settings = {
        .limits = {256 * MIB, SIZE_MAX},
        .quota = 8 * GIB,
        .connections = 5600,
        .termination_interval = 900 * SECOND,
        .certificate = GRID_SECURITY "hostcert.pem",
        .key = GRID_SECURITY "hostkey.pem",
        .ca_folder = GRID_SECURITY "certificates",
        .voms_folder = GRID_SECURITY "vomsdir",
    };

    for (int letter; (letter = getopt_long(argc, argv, "h", known, NULL)) != -1;)
        take(&settings, letter);
    if (optind < argc) {
        log_line("unexpected argument \"%s\"; see rgmad --help", argv[optind]);
        exit(EXIT_USAGE);
    }
    if (settings.stores_in_postgres && !settings.postgres) {
        log_line("--stores-in-postgres needs --postgres");
        exit(EXIT_USAGE);
    }
    settings.only_owner = settings.private_url;

    bool is_site = settings.listens && !settings.private_url;
    if (is_site && !settings.vdb_folder)
        settings.vdb_folder = in_rgma_home(vdb_folder, "var/rgma-server/vdb");
    if (is_site && !settings.client_list)
        settings.client_list = in_rgma_home(client_list, "etc/rgma-server/client-acl.txt");
    if (is_site && !settings.secondaries_folder)
        settings.secondaries_folder = in_rgma_home(secondaries, "etc/rgma-sp-manager");
    settings.is_users_own = !settings.data && !settings.listens && !settings.private_url;
    return settings;
}
