/* The fuzzers' targets, and what they share. A target aborts when it finds a fault. */
#pragma once

#include "common/table/frame.h"
#include "common/table/table.h"

#include <stdio.h>
#include <sys/param.h>

/* A target may change it. A zero byte follows it. */
struct input {
    char *bytes;
    size_t size;
};

typedef void target(struct input input);
target fuzz_sql, fuzz_frame, fuzz_rules, fuzz_settings, fuzz_trace, fuzz_rows, fuzz_ring,
    fuzz_request, fuzz_import, fuzz_reply, fuzz_packets, fuzz_tuples;

/* Runs the target that $FUZZ_TARGET names. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Targets pass &failure to whatever can fail. */
extern struct error failure;

#define REQUIRE(condition) ((condition) ? (void)0 : give_up(__FILE__, __LINE__, #condition))
_Noreturn void give_up(const char *file, int line, const char *condition);

/* Cuts *rest at the next line that starts with ">". False once nothing is left. */
bool input_next_part(struct input *rest, struct input *part);
/* Puts right the checksum of every frame in it, so that a change gets past them. */
void input_reseal(struct input input);

/* Targets run in an empty folder of their own, which this empties again. */
void folder_clear(void);
void folder_put(const char *name, struct input content);

/* It has a column of every type. */
#define SAMPLE_TABLE \
    "CREATE TABLE t (k INTEGER PRIMARY KEY, n BIGINT, r DOUBLE, s TEXT, v VARCHAR(4), " \
    "w TIMESTAMP, d DATE, c TIME)"
/* With the metadata. */
const struct table *sample_table(void);
