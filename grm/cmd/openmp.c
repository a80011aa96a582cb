#include "grm/cmd/openmp.h"

#include "common/base/log.h"

#include <stdio.h>
#include <unistd.h>

const char *openmp_obstacle(const struct program *program)
{
    static char why[NAME_MAX + 100];
    char name[NAME_MAX];

    if (access(OPENMP_RUNTIME, R_OK) < 0)
        return "GCC's runtime tells a tool nothing, and LLVM's is not installed";
    if (!program_outgrows(program, OPENMP_RUNTIME, name))
        return NULL;
    snprintf(why, sizeof why, "GCC's runtime tells a tool nothing, and LLVM's cannot do its %s",
             name);
    return why;
}

bool openmp_should_switch(enum openmp_choice choice, char **command)
{
    const char *obstacle = NULL;
    bool wanted = false;

    for (; choice == OPENMP_IF_SAFE && *command && !obstacle; command++) {
        struct program program = {0};

        if (program_read(&program, *command) && program.needs_gnu_openmp) {
            program_list_libraries(&program);
            obstacle = openmp_obstacle(&program);
            wanted = true;
        }
        program_free(&program);
    }
    if (obstacle)
        log_line("OpenMP is not traced: %s", obstacle);
    else if (wanted)
        log_line("OpenMP runs on LLVM's runtime, to be traced; --openmp unchanged keeps GCC's");
    return choice == OPENMP_LLVM || (wanted && !obstacle);
}
