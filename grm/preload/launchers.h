/* How the programs that start MPI jobs are known. */
#pragma once

#include <fnmatch.h>

static inline bool launcher_is_mpirun(const char *name)
{
    return fnmatch("@(mpirun*|mpiexec*|orterun)", name, FNM_EXTMATCH) == 0;
}

static inline bool launcher_option_names_hosts(const char *word)
{
    return fnmatch(
               "@(-H|-f|-rf|-?(-)@(host|hosts|hostfile|default-hostfile|machinefile|rankfile)?(=*))",
               word, FNM_EXTMATCH) == 0;
}
