#include "common/base/file.h"
#include "common/base/log.h"
#include "grid/cmd/command.h"

#include <stdio.h>

static const struct command *const commands[] = {
    &engine_command,  &submit_command,  &list_command,  &cancel_command, &dispatch_command,
    &barrier_command, &space_command,   &put_command,   &read_command,   &take_command,
    &finish_command,  &release_command, &renew_command, &bank_command,   &balance_command};

static int print_usage(FILE *out, int status)
{
    fputs("Usage: rgma-grid SUBCOMMAND [ARGUMENT]...\n"
          "Share machines through R-GMA.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  rgma-grid %s %s\n      %.*s\n", commands[i]->name, commands[i]->synopsis,
                (int)strcspn(commands[i]->help, "\n"), commands[i]->help);
    fputs(
        "\nEach takes --help and --version. Without --server, RGMA_URL or RGMA_HOME, they use your own\n"
        "server, which starts by itself.\n",
        out);
    return status;
}

int main(int argc, char **argv)
{
    file_occupy_standard_descriptors(0);
    if (argc < 2)
        return print_usage(stderr, EXIT_USAGE);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (!strcmp(argv[1], commands[i]->name)) {
            static struct options options;

            options = options_read(commands[i], argc - 1, argv + 1);
            return commands[i]->run(&options);
        }
    }
    if (!strcmp(argv[1], "--version"))
        return puts("rgma-grid " PACKAGE_VERSION) < 0;
    if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help"))
        return print_usage(stdout, EXIT_SUCCESS);
    log_line("no such command: %s; see rgma-grid --help", argv[1]);
    return EXIT_USAGE;
}
