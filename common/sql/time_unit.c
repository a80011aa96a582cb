#include "common/sql/time_unit.h"

#include "common/base/number.h"
#include "common/table/timestamp.h"

#define MINUTE (60 * TIMESTAMP_SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static int64_t unit_of_format(struct token format)
{
    int64_t unit = DAY;

    for (const char *at = format.text; at < format.text + format.size; at++)
        if (*at == '%' && ++at)
            unit = MIN(unit, strchr("YmdjwW%", *at) ? DAY
                             : *at == 'H'           ? HOUR
                             : *at == 'M'           ? MINUTE
                             : strchr("Ss", *at)    ? TIMESTAMP_SECOND
                                                    : 0);
    return unit;
}

/* For substr(t, 1, n), after the t. */
static int64_t unit_of_prefix(struct token token)
{
    struct value size;

    if (!token_accept(&token, ",") || token.size != 1 || *token.text != '1' ||
        !token_is_symbol(token = token_after(token), ',') ||
        (token = token_after(token)).kind != TOKEN_NUMBER ||
        !token_read_short_number(token, false, &size) || size.type != VALUE_INTEGER ||
        !token_is_symbol(token_after(token), ')'))
        return 0;
    return size.integer <= 11   ? DAY
           : size.integer <= 14 ? HOUR
           : size.integer <= 17 ? MINUTE
           : size.integer <= 19 ? TIMESTAMP_SECOND
                                : 0;
}

int64_t sql_time_unit(struct token call, struct span operand)
{
    if (call.kind != TOKEN_WORD)
        return 0;

    struct token first = token_after(token_after(call)), next = token_at(operand.end);
    if (first.text == operand.first.text && token_is(call, "SUBSTR SUBSTRING"))
        return unit_of_prefix(next);
    if (!token_is_symbol(next, ')'))
        return 0;
    if (first.text == operand.first.text)
        return token_is(call, "DATE")                      ? DAY
               : token_is(call, "TIME DATETIME UNIXEPOCH") ? TIMESTAMP_SECOND
                                                           : 0;
    return token_is(call, "STRFTIME") && first.kind == TOKEN_STRING &&
                   token_is_symbol(token_after(first), ',') &&
                   token_after(token_after(first)).text == operand.first.text
               ? unit_of_format(first)
               : 0;
}
