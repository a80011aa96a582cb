/* Stands in for pvm.c in a build without PVM's header, so that no trace lacks messages in silence.
 */
#include "common/base/left_out.h"
#include "grm/preload/preload.h"

#include <stdio.h>
#include <unistd.h>

__attribute__((constructor)) static void warn_if_linked(void)
{
    if (find_next("pvm_send", NULL))
        dprintf(STDERR_FILENO, "grm: PVM is not traced: " BUILT_WITHOUT("PVM") "\n");
}
