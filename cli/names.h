/* Names to offer the user. Each call appends what it can find, and keeps quiet about the rest. */
#pragma once

#include "cli/session.h"

void names_of_tables(const char *vdb, text_list *names);
/* Of the tables that `text` mentions. */
void names_of_columns(const struct session *session, const char *text, text_list *names);
