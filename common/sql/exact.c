#include "common/sql/exact.h"

#include "common/base/text.h"
#include "common/sql/token.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#define DIGITS "0123456789"

/* Whether a digit other than 0 comes later than so many places after the point. */
static bool has_fraction_past(const char *text, size_t places)
{
    const char *point = strchr(text, '.');
    size_t size = point ? strspn(++point, DIGITS) : 0;

    return size > places && strspn(point + places, "0") < size - places;
}

/* To SQL, what follows the number might be a comment. */
static bool read_number(const char *text, struct value *value)
{
    struct token token = token_at(text);
    struct token digits = token.kind == TOKEN_SYMBOL ? token_after(token) : token;
    const char *rest = digits.text + digits.size;
    struct buffer scratch = {0};

    while (*rest == ' ' || *rest == '\t')
        rest++;

    bool read =
        digits.kind == TOKEN_NUMBER && !*rest && token_accept_literal(&token, value, &scratch);
    if (scratch.data)
        buffer_free(&scratch);
    return read;
}

/* A decimal fraction has no exact double, and gets the nearest. */
static bool is_exact(const struct column *column, const char *text, struct value value)
{
    if (value.type == VALUE_INTEGER)
        return column->type != VALUE_REAL || (long double)(double)value.integer == value.integer;
    if (column->type == VALUE_INTEGER)
        return fabs(value.real) < 0x1p53 && value.real == trunc(value.real) &&
               (strpbrk(text, "eE") || !has_fraction_past(text, 0));
    if (isinf(value.real))
        return !strcmp(text + (*text == '-'), "1e999"); /* as we spell it */
    if (!strpbrk(text, ".eE")) { /* a whole number that is too large for 64 bits */
        char digits[DBL_MAX_10_EXP + 2];

        snprintf(digits, sizeof digits, "%.0f", fabs(value.real));
        return strstr(text, digits);
    }
    return value.real != 0 || strcspn(text, "123456789") >= strcspn(text, "eE");
}

int column_read_exactly(const struct column *column, const char *text, struct value *value,
                        char scratch[VALUE_SPELLING_SIZE], struct error *err)
{
    bool exact = true;

    if (column->type == VALUE_INTEGER || column->type == VALUE_REAL) { /* the usual, quickly */
        struct token digits = {TOKEN_NUMBER, text + (*text == '-'), strlen(text) - (*text == '-')};

        if (isdigit((unsigned char)*digits.text) &&
            token_read_short_number(digits, *text == '-', value) &&
            column_plainly_holds(column, *value))
            return 0;
    }
    *value = value_text(text);
    if (column->sql_type <= SQL_CHAR) {
        if (!text_is_utf8(text))
            return error_set(err, "the text is not UTF-8; save the file as that");
    } else if ((unsigned char)*text <= ' ' && !text[strspn(text, " \t")]) {
        *value = value_null();
    } else if (column->type == VALUE_INTEGER || column->type == VALUE_REAL) {
        if (!read_number(text, value))
            return error_set(err, "'%.60s' is not a number such as 1234.5", text);
        exact = is_exact(column, text, *value);
    } else {
        exact = !has_fraction_past(text, column->sql_type == SQL_TIMESTAMP ? 6 : 0);
    }
    if (!exact)
        return error_set(err, "a column of type %s cannot hold %.60s exactly",
                         sql_type_name(column->sql_type), text);
    return column_plainly_holds(column, *value) ? 0 : column_convert(column, value, scratch, err);
}
