/* Lengths of time as users type them: a whole number, and perhaps a unit. */
#pragma once

#include "common/sql/token.h"

#define DURATION_SIZE 32

int duration_read(struct token *token, int *seconds, struct error *err);
/* In the largest unit that divides it. */
const char *duration_spell(int seconds, char out[DURATION_SIZE]);
