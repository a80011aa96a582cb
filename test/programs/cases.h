/* A test program runs the one case that its first argument names. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct named_case {
    const char *name;
    void (*run)(void);
};

#define CASE(function) {#function, function}

/* The second argument. */
static long amount;

static inline void run_case(const struct named_case *cases, int argc, char **argv)
{
    amount = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    for (; cases->name; cases++) {
        if (argc > 1 && !strcmp(argv[1], cases->name)) {
            cases->run();
            return;
        }
    }
    fputs("no such case\n", stderr);
    exit(2);
}

#define REQUIRE(condition) \
    do { \
        if (!(condition)) { \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            exit(3); \
        } \
    } while (0)
