#include "grm/cmd/openmp.h"

#include "common/base/file.h"
#include "common/base/left_out.h"
#include "common/base/log.h"

int openmp_runtime(char path[PATH_MAX], struct error *err)
{
    if (is_left_out("openmp"))
        return error_set(err, BUILT_WITHOUT("LLVM's OpenMP"));
    if (file_installed(path, "lib/grm/openmp-runtime.so", err) < 0)
        return error_set(err, "GCC's runtime tells a tool nothing, and LLVM's is not installed");
    return 0;
}

const char *openmp_obstacle(const struct program *program)
{
    static struct error why;
    char runtime[PATH_MAX], name[NAME_MAX];

    if (openmp_runtime(runtime, &why) < 0)
        return why.message;
    if (!program_outgrows(program, runtime, name))
        return NULL;
    error_set(&why, "GCC's runtime tells a tool nothing, and LLVM's cannot do its %s", name);
    return why.message;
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
