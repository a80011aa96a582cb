/* Loading the libraries for TLS and HTTP takes longer than most queries. So the installed `grm` has
 * only the commands that just read a trace, and leaves the others to the whole program. */
#include "common/base/file.h"
#include "grm/cmd/command.h"

#include <unistd.h>

int main(int argc, char **argv)
{
    static const struct command *const commands[] = {&sql_command, &stream_command, &hang_command,
                                                     &diff_command};
    char whole[PATH_MAX];
    struct error err;

    for (size_t i = 0; argc > 1 && i < COUNT_OF(commands); i++)
        if (!strcmp(argv[1], commands[i]->name))
            return command_run(commands[i], argc - 1, argv + 1);
    if (file_installed(whole, "libexec/grm", &err) == 0 && execv(whole, argv) < 0)
        error_system(&err, "cannot run %s", whole);
    command_finish(-1, &err);
    return EXIT_OWN_FAILURE;
}
