/* What can be told about a program from its file, without running it. */
#pragma once

#include "common/base/array.h"

#include <limits.h>

struct program {
    char path[PATH_MAX];
    bool is_static, is_privileged, has_debug_information, has_symbols;
    bool contains_mpi; /* linked in, where no preload can reach it */
    bool instruments_functions, instruments_by_hand;
    bool needs_gnu_openmp;   /* itself, not through a library */
    ARRAY(char *) libraries; /* the paths of all that it loads, once they have been asked for */
};

/* Fills a zeroed program from a word of a command line. False if that names no executable. */
bool program_read(struct program *program, const char *word);
void program_list_libraries(struct program *program);
void program_free(struct program *program);

/* The first of the libraries that defines `symbol`, or NULL. */
const char *program_library_with(const struct program *program, const char *symbol);
/* Copies the name of something that the program or its libraries ask of GCC's OpenMP, and that the
 * library at `runtime` lacks. False if there is none. */
bool program_outgrows(const struct program *program, const char *runtime, char name[NAME_MAX]);
