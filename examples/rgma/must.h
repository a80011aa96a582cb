/* What all the examples share: their table, and giving up at the first exception. */
#pragma once

#include <rgma/rgma.h>
#include <stdlib.h>

static _Thread_local RGMAException *exception;

#define MUST(call) \
    do { \
        call; \
        if (exception) { \
            fprintf(stderr, "%s\n", exception->message); \
            exit(1); \
        } \
    } while (0)

/* Creating it again changes nothing. The rule lets every user publish and read its rows. */
static inline void create_table(void)
{
    MUST(RGMASchema_createTable(
        "default", "CREATE TABLE Queue (Name VARCHAR(40) PRIMARY KEY, Waiting INTEGER)", 1,
        (char *[]){"::RW"}, &exception));
}
