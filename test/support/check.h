/* cmocka, and what every unit test adds to it. */
#pragma once

#include "common/base/error.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka does not tell the analyser that a failure ends the test. */
#define STOP(...) \
    do { \
        fail_msg(__VA_ARGS__); \
        abort(); \
    } while (0)

#define CHECK(condition) \
    do { \
        if (!(condition)) \
            STOP("%s", #condition); \
    } while (0)

/* Tests pass &failure to whatever can fail. */
extern struct error failure;

/* For a call that returns a negative number when it fails, and one that returns NULL. */
#define OK(call) \
    do { \
        if ((call) < 0) \
            STOP("%s: %s", #call, failure.message); \
    } while (0)
#define MADE(call) \
    ({ \
        auto made = (call); \
        if (!made) \
            STOP("%s: %s", #call, failure.message); \
        made; \
    })

void assert_contains(const char *text, const char *part);
