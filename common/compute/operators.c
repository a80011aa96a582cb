#include "common/compute/operators.h"

#include "common/table/vectorized.h"

/* Adding this to a small real leaves its nearest integer in the low bits. */
#define ROUNDER 0x1.8p52
/* Up to here, multiplying by a reciprocal is as good as dividing. */
#define QUICK_DIVIDEND (INT64_C(1) << 48)

#define EACH(statement) \
    for (size_t i = 0; i < count; i++) \
    statement

static inline int64_t bits_of(double real)
{
    int64_t bits;

    memcpy(&bits, &real, sizeof bits);
    return bits;
}

static inline double real_of(uint64_t bits)
{
    double real;

    memcpy(&real, &bits, sizeof real);
    return real;
}

/* No instruction set divides vectors of integers. Without a sign, they can go through reals. */
VECTORIZED static void divide_quickly(int64_t *restrict out, const int64_t *a, size_t count,
                                      int64_t min, int64_t divisor)
{
    uint64_t start = (uint64_t)bits_of(ROUNDER) - (uint64_t)(min - min % divisor);
    uint64_t first = (uint64_t)(min / divisor) - (uint64_t)bits_of(ROUNDER);
    double reciprocal = 1 / (double)divisor;

    for (size_t i = 0; i < count; i++) {
        double middle = real_of((uint64_t)a[i] + start) - ROUNDER + 0.5;

        out[i] = (int64_t)((uint64_t)bits_of(middle * reciprocal - 0.5 + ROUNDER) + first);
    }
}

/* The words of NULLs are arbitrary, so all of it wraps around. */
VECTORIZED static void calculate_integers(enum formula_kind kind, uint64_t *out, const uint64_t *a,
                                          const uint64_t *b, size_t count)
{
    if (kind == FORMULA_ADD)
        EACH(out[i] = a[i] + b[i]);
    else if (kind == FORMULA_SUBTRACT)
        EACH(out[i] = a[i] - b[i]);
    else if (kind == FORMULA_MULTIPLY)
        EACH(out[i] = a[i] * b[i]);
    else /* a remainder, from the quotient */
        EACH(out[i] = a[i] - out[i] * b[i]);
}

static void divide_integers(const struct values *in, size_t count, struct room out,
                            bool may_be_null)
{
    const int64_t *a = in[0].words, *b = in[1].words;

    if (values_are_constant(&in[1]) && in[1].min > 0 && in[1].min < QUICK_DIVIDEND &&
        in[0].min >= 0 && in[0].max - in[0].min < QUICK_DIVIDEND)
        divide_quickly(out.words, a, count, in[0].min, in[1].min);
    else
        EACH(out.words[i] = b[i] && a[i] != INT64_MIN ? a[i] / b[i] : 0);
    if (may_be_null)
        EACH(out.present[i] &= b[i] != 0);
}

VECTORIZED static void calculate_reals(enum formula_kind kind, int64_t *restrict out,
                                       uint8_t *restrict present, const int64_t *a,
                                       const int64_t *b, size_t count)
{
#define CALCULATE(operator) \
    EACH(out[i] = word_from_real(word_to_real(a[i]) operator word_to_real(b[i])))
    if (kind == FORMULA_ADD)
        CALCULATE(+);
    else if (kind == FORMULA_SUBTRACT)
        CALCULATE(-);
    else if (kind == FORMULA_MULTIPLY)
        CALCULATE(*);
    else
        CALCULATE(/);
    EACH(present[i] &= (!__builtin_isnan(word_to_real(out[i]))) &
                       ((kind != FORMULA_DIVIDE) | (word_to_real(b[i]) != 0)));
}

VECTORIZED static void compare(const struct formula *formula, int64_t *restrict out,
                               const int64_t *a, const int64_t *b, size_t count)
{
    bool is_real = formula->operands[0]->type == VALUE_REAL;

    if (is_real && formula->kind == FORMULA_LESS)
        EACH(out[i] = word_to_real(a[i]) < word_to_real(b[i]));
    else if (is_real)
        EACH(out[i] = word_to_real(a[i]) == word_to_real(b[i]));
    else if (formula->kind == FORMULA_LESS)
        EACH(out[i] = a[i] < b[i]);
    else
        EACH(out[i] = a[i] == b[i]);
}

VECTORIZED static void convert(enum formula_kind kind, int64_t *restrict out, const int64_t *a,
                               size_t count)
{
    if (kind == FORMULA_TO_INTEGER)
        EACH(out[i] = word_to_integer(a[i]));
    else
        EACH(out[i] = word_from_real((double)a[i]));
}

static inline bool is_present(const uint8_t *present, size_t i)
{
    return !present || present[i];
}

/* One operand that is `decisive` settles the result, even beside a NULL. */
VECTORIZED static void connect(bool decisive, struct values a, struct values b, size_t count,
                               int64_t *restrict out, uint8_t *restrict present)
{
    for (size_t i = 0; i < count; i++) {
        bool has_a = is_present(a.present, i), has_b = is_present(b.present, i);
        bool is_settled =
            (has_a & ((a.words[i] != 0) == decisive)) | (has_b & ((b.words[i] != 0) == decisive));

        out[i] = is_settled == decisive;
        present[i] = is_settled | (has_a & has_b);
    }
}

VECTORIZED static void choose(struct values truth, struct values a, struct values b, size_t count,
                              int64_t *restrict out, uint8_t *restrict present)
{
    for (size_t i = 0; i < count; i++) {
        bool is_true = is_present(truth.present, i) & (truth.words[i] != 0);

        out[i] = b.words[i] ^ ((a.words[i] ^ b.words[i]) & -(int64_t)is_true);
        present[i] = (is_true & is_present(a.present, i)) | (!is_true & is_present(b.present, i));
    }
}

VECTORIZED static void mark_both(uint8_t *restrict out, const uint8_t *a, const uint8_t *b,
                                 size_t count)
{
    EACH(out[i] = is_present(a, i) & is_present(b, i));
}

void operator_apply(const struct formula *formula, const struct values *in, size_t count,
                    struct room out, bool may_be_null)
{
    enum formula_kind kind = formula->kind;
    bool divides =
        formula->type == VALUE_INTEGER && (kind == FORMULA_DIVIDE || kind == FORMULA_REMAINDER);

    if (may_be_null && kind < FORMULA_AND)
        mark_both(out.present, in[0].present, in[1].present, count);
    if (divides)
        divide_integers(in, count, out, may_be_null);
    if (kind == FORMULA_IS_NULL)
        EACH(out.words[i] = !is_present(in[0].present, i));
    else if (kind < FORMULA_ADD)
        convert(kind, out.words, in[0].words, count);
    else if (kind == FORMULA_CASE)
        choose(in[0], in[1], in[2], count, out.words, out.present);
    else if (kind >= FORMULA_AND)
        connect(kind == FORMULA_OR, in[0], in[1], count, out.words, out.present);
    else if (kind >= FORMULA_LESS)
        compare(formula, out.words, in[0].words, in[1].words, count);
    else if (formula->type == VALUE_REAL)
        calculate_reals(kind, out.words, out.present, in[0].words, in[1].words, count);
    else if (kind != FORMULA_DIVIDE)
        calculate_integers(kind, (uint64_t *)out.words, (const uint64_t *)in[0].words,
                           (const uint64_t *)in[1].words, count);
}
