/* Commands from a file. All of them run, even after a failure, which is reported where it happens:
 * `err` then has an empty message. */
#pragma once

#include "cli/session.h"

/* With `echo`, each line is printed before it runs. */
int script_run(struct session *session, FILE *file, const char *name, bool echo, struct error *err);
/* It echoes, as R-GMA 6 did, unless that would spoil CSV or JSON. */
int script_run_file(struct session *session, const char *path, struct error *err);
