#include "test/support/check.h"

#include <string.h>

struct error failure;

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        STOP("\"%s\" lacks \"%s\"", text ? text : "(null)", part);
}
