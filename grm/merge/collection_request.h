/* Whoever wants the events that wait on a job's hosts may be on another host than the main monitor,
 * and have only the trace's folder in common with it. So it leaves a file in the trace's spool,
 * which the main monitor removes once all have answered. */
#pragma once

#include "common/base/error.h"

int collection_ask(const char *spool, struct error *err);
bool collection_is_asked(const char *spool);
void collection_answer(const char *spool);
