/* Stands in for openmp.c in a build without LLVM's header. */
#include "common/base/left_out.h"
#include "grm/preload/preload.h"

#include <stdio.h>
#include <unistd.h>

EXPORT void *ompt_start_tool(unsigned version, const char *runtime)
{
    typeof(ompt_start_tool) *next = (typeof(next))find_next("ompt_start_tool", NULL);

    dprintf(STDERR_FILENO, "grm: OpenMP is not traced: " BUILT_WITHOUT("LLVM's OpenMP") "\n");
    return next ? next(version, runtime) : NULL;
}
