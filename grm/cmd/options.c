#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "grm/cmd/command.h"

#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

static const struct option known[] = {
    {"output", required_argument, NULL, 'o'},   {"server", required_argument, NULL, 's'},
    {"format", required_argument, NULL, 'f'},   {"port", required_argument, NULL, 'p'},
    {"view", no_argument, NULL, 'v'},           {"follow", no_argument, NULL, 'F'},
    {"max-size", required_argument, NULL, 'm'}, {"openmp", required_argument, NULL, 'O'},
    {"include", required_argument, NULL, 'i'},  {"exclude", required_argument, NULL, 'x'},
    {"html", required_argument, NULL, 'H'},     {"job", required_argument, NULL, 'j'},
    {"owner", required_argument, NULL, 'w'},    {"listen", optional_argument, NULL, 'l'},
    {"semi-online", no_argument, NULL, 'S'},    {"hold", no_argument, NULL, 'd'},
    {"revoke", no_argument, NULL, 'r'},         {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},        {0},
};

/* The statuses below 125 belong to the command that grm run runs. */
[[noreturn]] static void refuse(const struct command *command, const char *problem,
                                const char *what)
{
    log_line("%s%s; usage: grm %s %s", problem, what, command->name, command->synopsis);
    exit(command->operand_count == ANY_COMMAND ? EXIT_OWN_FAILURE : EXIT_USAGE);
}

/* As in 500M or 1.5GB, where K is 1024. */
static int64_t read_size(const struct command *command, const char *text)
{
    static const char units[] = "KMGT";
    char *end;
    double size = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;

    size = unit ? ldexp(size, 10 * (int)(unit - units + 1)) : size;
    end += unit != NULL;
    if ((*end && strcasecmp(end, "B") != 0 && strcasecmp(end, "iB") != 0) ||
        !(size >= 64 * KIB && size < 0x1p62))
        refuse(command, "not a size of at least 64K, such as 500M or 2G: ", text);
    return (int64_t)size;
}

static void take(const struct command *command, struct options *options, int letter)
{
    int64_t port;

    switch (letter) {
    case 'o':
        options->output = optarg;
        break;
    case 'H':
        options->html = optarg;
        break;
    case 's':
        options->server = optarg;
        break;
    case 'v':
        options->view = true;
        break;
    case 'F':
        options->follow = true;
        break;
    case 'f':
        options->format_name = optarg;
        if (strcmp(command->name, "export") != 0 && !(options->format = format_named(optarg)))
            refuse(command, "no such format: ", optarg);
        break;
    case 'p':
        if (!number_parse(optarg, 0, UINT16_MAX, &port))
            refuse(command, "not a port: ", optarg);
        options->port = (int)port;
        break;
    case 'm':
        options->max_size = read_size(command, optarg);
        break;
    case 'O':
        if (strcasecmp(optarg, "llvm") != 0 && strcasecmp(optarg, "unchanged") != 0)
            refuse(command, "--openmp takes llvm or unchanged, not ", optarg);
        options->openmp = strcasecmp(optarg, "llvm") ? OPENMP_UNCHANGED : OPENMP_LLVM;
        break;
    case 'j':
        options->job = optarg;
        break;
    case 'w':
        options->owner = optarg;
        break;
    case 'l':
        options->listen = optarg ? optarg : ":0";
        if (!strchr(options->listen, ':') ||
            !number_parse(strrchr(options->listen, ':') + 1, 0, UINT16_MAX, &port))
            refuse(command, "--listen takes HOST:PORT or :PORT, not ", optarg);
        break;
    case 'S':
    case 'd':
        options->delivery =
            MAX(options->delivery, letter == 'd' ? DELIVER_HOLDING : DELIVER_ON_REQUEST);
        break;
    case 'r':
        options->revoke = true;
        break;
    default:
        if (!ARRAY_PUSH(*(letter == 'i' ? &options->included : &options->excluded), optarg))
            refuse(command, "out of memory", "");
    }
}

static struct options options_read(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    const char *short_options = command->operand_count >= 0 ? ":o:h" : "+:o:h";

    for (int letter, index = 0;
         (letter = getopt_long(argc, argv, short_options, known, &index)) != -1; index = 0) {
        if (letter == 'h') {
            printf("Usage: grm %s %s\n%s", command->name, command->synopsis, command->help);
            exit(EXIT_SUCCESS);
        }
        if (letter == 'V')
            exit(puts("grm " PACKAGE_VERSION) < 0);
        if (letter == ':')
            refuse(command, "a value must follow ", argv[optind - 1]);
        if (letter == '?')
            refuse(command, "unknown option ",
                   optopt ? (char[]){'-', (char)optopt, 0} : argv[optind - 1]);
        if (!strchr(command->letters, letter))
            refuse(command, "this command has no option --", known[index].name);
        take(command, &options, letter);
    }
    if (command->operand_count == ANY_COMMAND && optind == argc)
        refuse(command, "the command is missing", "");
    if (argc - optind < command->operand_count)
        refuse(command, "an argument is missing", "");
    if (command->operand_count >= 0 && argc - optind > command->operand_count)
        refuse(command, "unexpected argument ", argv[optind + command->operand_count]);
    options.operands = argv + optind;
    return options;
}

int command_run(const struct command *command, int argc, char **argv)
{
    struct options options = options_read(command, argc, argv);

    if (command->operand_count != ANY_COMMAND) /* which would inherit the limit */
        file_allow_many_descriptors();         /* a spool has a file for each host */
    return command->run(&options);
}

const char *run_name(void)
{
    static char name[48];
    struct tm parts;

    if (!*name) {
        size_t size = strftime(name, sizeof name, "%Y%m%d-%H%M%S",
                               localtime_r(&(time_t){time(NULL)}, &parts));

        snprintf(name + size, sizeof name - size, "-%d", getpid());
    }
    return name;
}

int command_finish(int status, const struct error *err)
{
    if (status < 0)
        log_line("%s", err->message);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

void print_lines(const char *text)
{
    char *copy = strdup(text), *rest = copy;
    struct buffer shown = {0};

    for (const char *line; (line = strsep(&rest, "\n")) && (rest || *line); buffer_clear(&shown)) {
        text_append_printable(&shown, line);
        puts(buffer_text(&shown));
    }
    buffer_free(&shown);
    free(copy);
}
