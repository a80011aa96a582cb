#include "cli/duration.h"

#include "cli/session.h"

static const struct {
    const char *names;
    int seconds;
} units[] = {{"days day", 86400},
             {"hours hour", 3600},
             {"minutes minute min", 60},
             {"seconds second sec s", 1}};

int duration_read(struct token *token, int *seconds, struct error *err)
{
    struct token start = *token;

    if (token_accept(token, "forever")) {
        *seconds = FOR_EVER;
        return 0;
    }
    if (!token->size || strspn(token->text, "0123456789") != token->size)
        return token_unexpected(*token, "a time such as 30 seconds or 2 hours", err);

    double total = strtod(token->text, NULL);
    *token = token_after(*token);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (token_accept(token, units[i].names)) {
            total *= units[i].seconds;
            break;
        }
    }
    if (total > INT_MAX)
        return token_unexpected(start, "a time of at most 68 years", err);
    *seconds = (int)total;
    return 0;
}

const char *duration_spell(int seconds, char out[DURATION_SIZE])
{
    size_t i = 0;

    while (i + 1 < COUNT_OF(units) && (!seconds || seconds % units[i].seconds))
        i++;
    snprintf(out, DURATION_SIZE, "%d %.*s", seconds / units[i].seconds,
             (int)strcspn(units[i].names, " "), units[i].names);
    return seconds == FOR_EVER ? "forever" : out;
}
