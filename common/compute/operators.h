/* The loops behind a formula's operators. */
#pragma once

#include "common/compute/formula.h"

/* As CAST does it with a real. It keeps the order of any words, even those of a forged frame. */
static inline int64_t word_to_integer(int64_t word)
{
    return word >= word_from_real(0x1p63)   ? INT64_MAX
           : word > word_from_real(-0x1p63) ? (int64_t)word_to_real(word)
                                            : INT64_MIN;
}

/* The operands must be filled, and within bounds that rule out an overflow. `out.present` is filled
 * only if the result `may_be_null`. */
void operator_apply(const struct formula *formula, const struct values *in, size_t count,
                    struct room out, bool may_be_null);
