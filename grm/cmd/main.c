#include "common/base/log.h"
#include "grm/cmd/command.h"

static const struct command *const commands[] = {
    &run_command,  &doctor_command, &view_command, &report_command, &hang_command,
    &top_command,  &diff_command,   &sql_command,  &stream_command, &export_command,
    &exec_command, &watch_command,  &jobs_command, &share_command,  &collect_command};

static void print_usage(FILE *out)
{
    fputs("Usage: grm SUBCOMMAND [ARGUMENT]...\n"
          "Trace parallel programs, and look at their traces.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  grm %s %s\n      %.*s\n", commands[i]->name, commands[i]->synopsis,
                (int)strcspn(commands[i]->help, "\n"), commands[i]->help);
    fputs("\nEach takes --help and --version. FILE may still be growing.\n", out);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!strcmp(argv[1], commands[i]->name))
            return command_run(commands[i], argc - 1, argv + 1);
    if (!strcmp(argv[1], "--version")) {
        puts("grm " PACKAGE_VERSION);
    } else if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help")) {
        print_usage(stdout);
    } else {
        log_line("no such command: %s; see grm --help", argv[1]);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}
