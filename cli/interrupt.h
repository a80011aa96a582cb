/* Ctrl-C ends the command that is running, not the program. */
#pragma once

#include "librgma/remote.h"

void interrupt_catch(void);
bool interrupt_pending(void);
void interrupt_clear(void);
/* Names the consumer that Ctrl-C aborts, or NULL. */
void interrupt_aborts(struct remote *consumer);
