/* MPI's Fortran procedures. The bindings go on to call the C functions, which are traced. These
 * only note where the program called from. Each passes on as many words as the longest takes. */
#include "grm/preload/preload.h"

#define EACH_WORD(f) \
    f(a), f(b), f(c), f(d), f(e), f(f_), f(g), f(h), f(i), f(j), f(k), f(l), f(m), f(n)
#define DECLARED(name) intptr_t name
#define PASSED(name) name

#define ENTRY(symbol) \
    EXPORT void symbol(EACH_WORD(DECLARED)) \
    { \
        static any_function *_Atomic next; \
        const void *outer = first_caller; \
        if (__builtin_expect(!next, 0)) \
            next = need_next(#symbol, CALLER); \
        first_caller = outer ? outer : CALLER; \
        ((void (*)(EACH_WORD(DECLARED)))next)(EACH_WORD(PASSED)); \
        first_caller = outer; \
    }

#define PROCEDURE(name) ENTRY(mpi_##name##_) ENTRY(mpi_##name##_f08_) ENTRY(mpi_##name##_f08ts_)
#define LARGE_PROCEDURE(name) ENTRY(mpi_##name##_f08_large_) ENTRY(mpi_##name##_f08ts_large_)
#include <fortran_procedures.h> /* calls.h in lower case; the Makefile writes it */
