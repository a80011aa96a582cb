/* What the preload, which knows no MPI, and the wrappers for one MPI agree on. */
#pragma once

#include "grm/mpi/parameters.h"

enum call {
#define CALL(name, parameters) CALL_##name,
#include "grm/mpi/calls.h"
    CALL_COUNT
};

typedef void any_function(void);

/* The wrappers export only this. It returns them in the order of `enum call`. */
#define WRAPPERS_SYMBOL "grmtrace_private_mpi_wrappers"
typedef any_function *const *wrappers_getter(void);

static inline const char *call_name(enum call call)
{
    static const char *const names[] = {
#define CALL(name, parameters) "MPI_" #name,
#include "grm/mpi/calls.h"
    };

    return names[call];
}
