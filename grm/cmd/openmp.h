/* GCC's OpenMP runtime tells a tool nothing, but LLVM's can run most of its programs. */
#pragma once

#include "common/base/error.h"
#include "grm/cmd/program.h"

enum openmp_choice { OPENMP_IF_SAFE, OPENMP_LLVM, OPENMP_UNCHANGED };

/* Why LLVM's runtime cannot stand in for this program, whose libraries have been listed; or NULL.
 */
const char *openmp_obstacle(const struct program *program);

/* Finds LLVM's runtime. */
int openmp_runtime(char path[PATH_MAX], struct error *err);

/* Whether to preload that for this command. It logs what it has found. */
bool openmp_should_switch(enum openmp_choice choice, char **command);
