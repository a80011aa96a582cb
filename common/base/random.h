/* Identifiers and secrets that cannot be guessed. */
#pragma once

#include <stdint.h>

#define RANDOM_TOKEN_SIZE 33

uint64_t random_number(void);
int64_t random_positive(void);
/* 128 bits, in hexadecimal. */
void random_token(char token[RANDOM_TOKEN_SIZE]);
