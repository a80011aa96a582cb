#include "librgma/api/exception.h"

#include <stdlib.h>
#include <string.h>

/* For when there is no memory to say so with. */
static RGMAException no_memory = {RGMAExceptionType_TEMPORARY, "out of memory", 0};

void exception_report(RGMAException **exception, int status, const struct error *err)
{
    *exception = NULL;
    if (status == 0)
        return;

    size_t size = strlen(err->message) + 1;
    RGMAException *made = malloc(sizeof *made + size);
    if (made)
        *made = (RGMAException){err->kind == ERROR_PERMANENT ? RGMAExceptionType_PERMANENT
                                                             : RGMAExceptionType_TEMPORARY,
                                memcpy(made + 1, err->message, size), 0};
    *exception = made ? made : &no_memory;
}

void exception_count(RGMAException *exception, int stored)
{
    if (exception && exception != &no_memory)
        exception->numSuccessfulOps = stored;
}

void RGMA_freeException(RGMAException *exception)
{
    if (exception != &no_memory)
        free(exception);
}
