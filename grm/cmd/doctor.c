#include "common/base/file.h"
#include "common/base/left_out.h"
#include "common/base/text.h"
#include "grm/cmd/command.h"
#include "grm/mpi/names.h"
#include "grm/trace/counter.h"

#include <glob.h>
#include <stdarg.h>

enum verdict_mark { FINE, NOTE, FAULT };

static bool any_fault, any_capture;

static void PRINTF_LIKE(2) say(enum verdict_mark mark, const char *format, ...)
{
    struct buffer line = {0};
    char text[PATH_MAX + 300];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    text_append_printable(&line, text);
    printf("  %-4s %s\n", (const char *[]){"yes", "note", "NO"}[mark], buffer_text(&line));
    buffer_free(&line);
    any_fault |= mark == FAULT;
}

static bool has_wrappers(const char *soname)
{
    char relative[PATH_MAX], path[PATH_MAX];

    snprintf(relative, sizeof relative, "lib/grm/" WRAPPERS_PREFIX "%s", soname);
    return file_installed(path, relative, &(struct error){0}) == 0 && access(path, R_OK) == 0;
}

static void examine_host(void)
{
    char folder[PATH_MAX], pattern[PATH_MAX + 40];
    glob_t found = {0};

    puts("This host");
    if (counter_is_trusted())
        say(FINE, "The clock is the CPU's counter.");
    else
        say(NOTE,
            "The clock is the monotonic one, which is slower to read: the kernel does not use the "
            "CPU's counter, or GRM_CLOCK says so.");
    if (file_installed(folder, "lib/grm", &(struct error){0}) == 0) {
        snprintf(pattern, sizeof pattern, "%s/" WRAPPERS_PREFIX "*", folder);
        glob(pattern, 0, NULL, &found);
    }
    for (size_t i = 0; i < found.gl_pathc; i++)
        say(FINE, "There are MPI wrappers for %s.",
            basename(found.gl_pathv[i]) + strlen(WRAPPERS_PREFIX));
    if (!found.gl_pathc)
        say(FAULT, "There are no MPI wrappers.");
    globfree(&found);
}

static void examine_openmp(const struct program *program)
{
    const char *obstacle = openmp_obstacle(program);

    if (!is_left_out("openmp") && program_library_with(program, "ompt_start_tool"))
        say(FINE, "OpenMP is traced.");
    else if (obstacle)
        say(FAULT, "OpenMP is not traced: %s.", obstacle);
    else if (program->needs_gnu_openmp)
        say(FINE, "OpenMP is traced: it runs on LLVM's runtime instead of GCC's.");
    else
        say(NOTE, "One of its libraries uses GCC's OpenMP. To trace that, add --openmp llvm.");
}

static void examine_sites(const struct program *program)
{
    if (program->has_debug_information)
        say(FINE, "Calls get their file and line.");
    else
        say(NOTE,
            "It has no debug information, so calls get only their %s. Build it with -g, or install "
            "its "
            "debug package.",
            program->has_symbols ? "function" : "module and offset");
}

/* A launcher or a shell has nothing to trace, and gets no lines. */
static void examine(struct program *program)
{
    const char *mpi = program_library_with(program, "PMPI_Init");
    bool pvm = program_library_with(program, "pvm_send"),
         openmp = program_library_with(program, "omp_get_thread_num");
    bool unreachable = program->is_static || program->is_privileged;

    if (!mpi && !pvm && !openmp && !unreachable && !program->contains_mpi &&
        !program->instruments_functions && !program->instruments_by_hand)
        return;
    puts(text_is_printable(program->path) ? program->path : "The program");
    any_capture = true;
    if (unreachable) {
        say(FAULT, "Nothing is traced: it is %s, so no library can be preloaded.",
            program->is_static ? "linked statically" : "set-user-ID or set-group-ID");
        return;
    }
    if (program->contains_mpi)
        say(FAULT, "MPI is not traced: it is linked statically. Link with the shared library.");
    else if (mpi && has_wrappers(basename(mpi)))
        say(FINE, "MPI is traced: it uses %s.", mpi);
    else if (mpi)
        say(FAULT, "MPI is not traced: " NO_WRAPPERS ".", basename(mpi));
    if (pvm && is_left_out("pvm"))
        say(FAULT, "PVM is not traced: " BUILT_WITHOUT("PVM") ".");
    else if (pvm)
        say(FINE, "PVM is traced.");
    if (openmp)
        examine_openmp(program);
    if (program->instruments_by_hand)
        say(FINE, "Its calls of grmtrace.h are traced.");
    if (program->instruments_functions)
        say(FINE, "Its functions are traced.");
    else
        say(NOTE, "Its functions are not traced. For that, build it with -finstrument-functions.");
    examine_sites(program);
}

static int run(const struct options *options)
{
    examine_host();
    for (char **word = options->operands; *word; word++) {
        struct program program = {0};

        if (program_read(&program, *word)) {
            program_list_libraries(&program);
            examine(&program);
        } else if (word == options->operands) {
            say(FAULT, "%s: command not found.", *word);
        }
        program_free(&program);
    }
    if (*options->operands && !any_capture && !any_fault)
        say(NOTE,
            "No program in the command is linked with anything that is traced. A script, or a "
            "program "
            "such as Python that loads MPI later, may still be: ask about what it runs or loads.");
    return any_fault;
}

const struct command doctor_command = {
    "doctor",
    "[COMMAND...]",
    "Say what grm run would capture of a command, and why not the rest. It runs nothing.\n\n"
    "It exits with 1 if something that the programs use cannot be traced.\n"
    "Example:  grm doctor mpirun -np 4 ./program\n",
    "",
    ANY_COMMAND_OR_NONE,
    run,
};
