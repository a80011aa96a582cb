#include "librgma/api/exception.h"

#include "common/base/array.h"

#include <stdatomic.h>
#include <stdint.h>

struct exception {
    RGMAException public;
    struct error cause;
};

/* Used in turn when memory has run out. The type and the count say which rows to give again, so
 * one constant would not do. */
static struct exception spares[32];
static atomic_uint spares_used;

void exception_report(RGMAException **exception, int status, const struct error *err)
{
    *exception = NULL;
    if (status == 0)
        return;

    struct exception *made = malloc(sizeof *made);
    if (!made)
        made = &spares[spares_used++ % COUNT_OF(spares)];
    made->cause = *err;
    made->public = (RGMAException){err->kind == ERROR_PERMANENT ? RGMAExceptionType_PERMANENT
                                                                : RGMAExceptionType_TEMPORARY,
                                   made->cause.message, 0};
    *exception = &made->public;
}

void exception_count(RGMAException *exception, int stored)
{
    if (exception)
        exception->numSuccessfulOps = stored;
}

void RGMA_freeException(RGMAException *exception)
{
    if ((uintptr_t)exception - (uintptr_t)spares >= sizeof spares)
        free(exception);
}
