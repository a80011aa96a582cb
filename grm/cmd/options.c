#include "common/base/log.h"
#include "common/base/number.h"
#include "grm/cmd/command.h"

#include <getopt.h>

static const struct option known[] = {
    {"output", required_argument, NULL, 'o'}, {"server", required_argument, NULL, 's'},
    {"format", required_argument, NULL, 'f'}, {"port", required_argument, NULL, 'p'},
    {"view", no_argument, NULL, 'v'},         {"follow", no_argument, NULL, 'F'},
    {"help", no_argument, NULL, 'h'},         {0},
};

/* The statuses below 125 belong to the command that grm run runs. */
static _Noreturn void refuse(const struct command *command, const char *problem, const char *what)
{
    log_line("%s%s; usage: grm %s %s", problem, what, command->name, command->synopsis);
    exit(command->operand_count ? EXIT_USAGE : EXIT_OWN_FAILURE);
}

static void take(const struct command *command, struct options *options, int letter)
{
    int64_t port;

    if (letter == 'o')
        options->output = optarg;
    else if (letter == 's')
        options->server = optarg;
    else if (letter == 'v')
        options->view = true;
    else if (letter == 'F')
        options->follow = true;
    else if (letter == 'f' && !(options->format = format_named(optarg)))
        refuse(command, "no such format: ", optarg);
    else if (letter == 'p' && !number_parse(optarg, 0, UINT16_MAX, &port))
        refuse(command, "not a port: ", optarg);
    else if (letter == 'p')
        options->port = (int)port;
}

struct options options_read(const struct command *command, int argc, char **argv)
{
    struct options options = {0};
    const char *short_options = command->operand_count ? ":o:h" : "+:o:h";

    for (int letter, index = 0;
         (letter = getopt_long(argc, argv, short_options, known, &index)) != -1; index = 0) {
        if (letter == 'h') {
            printf("Usage: grm %s %s\n%s", command->name, command->synopsis, command->help);
            exit(EXIT_SUCCESS);
        }
        if (letter == ':')
            refuse(command, "a value must follow ", argv[optind - 1]);
        if (letter == '?')
            refuse(command, "unknown option ",
                   optopt ? (char[]){'-', (char)optopt, 0} : argv[optind - 1]);
        if (!strchr(command->letters, letter))
            refuse(command, "this command has no option --", known[index].name);
        take(command, &options, letter);
    }
    if (argc - optind < MAX(command->operand_count, 1))
        refuse(command,
               command->operand_count ? "an argument is missing" : "the command is missing", "");
    if (command->operand_count && argc - optind > command->operand_count)
        refuse(command, "unexpected argument ", argv[optind + command->operand_count]);
    options.operands = argv + optind;
    return options;
}

int command_finish(int status, const struct error *err)
{
    if (status < 0)
        log_line("%s", err->message);
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
