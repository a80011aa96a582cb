#include "test/support/random_reduction.h"

#include "common/table/timestamp.h"
#include "test/support/dice.h"

#include <stdio.h>

void random_reduced_row(int64_t id, uint64_t style, struct value *row)
{
    static const int64_t bigs[] = {
        0, 1, -1, INT64_MAX, INT64_MIN, INT64_MAX / 3, EXACT_REAL + 1, -(INT64_C(1) << 62)};
    static const double wilds[] = {0, 1e300, -1e300, 0.1, 1e19, -2.5, __builtin_inf(), 0x1p53};
    static const char *const texts[] = {"", "a", "A", "ab", "b", "it's", "é", "1", "7"};
    static char word[24];
    bool in_runs = style % 3 == 0;

    snprintf(word, sizeof word, "w%zu", dice_below(3000));
    row[0] = value_integer(id);
    row[1] = value_integer(in_runs ? id / 40 % 7 : (int64_t)dice_below(7) - 2);
    row[2] = value_integer((int64_t)dice_below(style % 5 ? 1000 : 3000000) - (style % 4 ? 0 : 300));
    row[3] = value_integer(DICE_PICK(bigs));
    row[4] =
        value_real(((double)dice_below(4000) - 1000) / 8); /* so that sums are exact in any order */
    row[5] = value_real(DICE_PICK(wilds));
    row[6] = value_text(in_runs ? texts[id / 100 % COUNT_OF(texts)] : DICE_PICK(texts));
    row[7] = value_text(word);
    row[8] = value_timestamp(id * 7999900 - 600 * TIMESTAMP_SECOND + (int64_t)dice_below(200));
    for (size_t i = 1; i < REDUCED_COLUMN_COUNT; i++) {
        unsigned nulls = style >> 4 * i & 15;

        if (nulls == 0 || (nulls < 6 && dice_one_in(5)))
            row[i] = value_null();
    }
}

/* Each <letter> in a choice is replaced by one of that letter's choices. The last ones end it. */
static const char *const grammar[][32] = {
    ['I' - 'A'] = {"<I> + <I>", "<I> - <I>", "(<I>) * <C>", "<I> / <C>", "(<I>) % <C>", "n / k",
                   "n % k", "- k", "(<P>)", "CASE WHEN <P> THEN <I> ELSE <C> END",
                   "CASE WHEN <P> THEN 1 WHEN <P> THEN k END", "CAST(<R> AS INTEGER)",
                   "unixepoch(t) / 60", "id / 100", "id", "k", "n", "k"},
    ['C' - 'A'] = {"0", "1", "2", "7", "-3", "10", "1000"},
    ['R' - 'A'] = {"<R> + <I>", "<R> - <R>", "r * 0.5", "r / 4", "k / 2.0", "CAST(n AS REAL)",
                   "CASE WHEN <P> THEN r END", "r", "r"},
    ['N' - 'A'] = {"<I>", "<I>", "<R>", "n", "r"},
    ['W' - 'A'] = {"big + k", "big * 2", "big / k", "big % 7", "- big", "wild * wild",
                   "wild - wild", "r / k", "CAST(wild AS INT)", "big", "wild"},
    ['V' - 'A'] = {"<N>", "<N>", "<W>", "s", "u", "t", "k"},
    ['O' - 'A'] = {"=", "<>", "< ", "<=", ">", ">="},
    ['P' - 'A'] = {"<P> AND <P>",
                   "<P> OR <P>",
                   "NOT (<P>)",
                   "(<P> OR <P>)",
                   "<N> <O> <N>",
                   "<W> <O> <N>",
                   "(<V>) IS NULL",
                   "<I> BETWEEN <C> AND <I>",
                   "<I> NOT IN (<C>, <C>)",
                   "s IN ('a', 'b', '', 'zz', '7')",
                   "u LIKE 'w1%'",
                   "s <O> 'ab'",
                   "n IN (1, 2, 3, 5, 8, 13, 21, 34, 999, -4)",
                   "k NOT IN (0, 1, 2, 77, 4)",
                   "n <O> 5e2",
                   "n > 2.5",
                   "s = 1",
                   "length(s) = 1",
                   "t <O> '1970-01-01 00:30:01'",
                   "s IS NOT NULL",
                   "id < 0",
                   "id BETWEEN 100 AND 900",
                   "r <O> <C>",
                   "k <O> <C>"},
    ['F' - 'A'] = {"", "", "WHERE <P>", "WHERE <P>", "WHERE <P> AND <P>"},
    ['K' - 'A'] = {"<I>", "<W>", "r", "upper(s)", "substr(u, 1, 2)", "strftime('%H:%M', t)",
                   "date(t)", "substr(t, 1, 13)", "strftime('%f', t)", "datetime(t)", "t", "u", "n",
                   "s", "s", "k", "k"},
    [0] = {"<A> + count(*)", "count(<V>)", "count(DISTINCT <V>)", "sum(<N>)", "total(<N>)",
           "avg(<N>)", "min(<V>)", "max(<V>)", "sum(DISTINCT k)", "sum(big)",
           "count(*) FILTER (WHERE <P>)", "sum(n) FILTER (WHERE <P>)", "max(k) = '4'", "count(*)"},
    ['D' - 'A'] = {"", " ASC", " DESC", " DESC", " NULLS LAST", " DESC NULLS FIRST"},
    ['L' - 'A'] = {"LIMIT 1", "LIMIT 5", "LIMIT 40", "LIMIT 3 OFFSET 4", "LIMIT 2, 6",
                   "LIMIT 9000"},
    ['T' - 'A'] = {"a", "a", "a", "b"},
};

static void expand(struct buffer *sql, const char *text, int depth)
{
    for (; *text; text++) {
        if (text[0] != '<' || text[1] < 'A' || text[1] > 'Z') {
            buffer_append_byte(sql, *text);
            continue;
        }

        const char *const *choices = grammar[text[1] - 'A'];
        size_t count = 0;
        while (choices[count])
            count++;
        expand(sql, choices[depth < 3 ? dice_below(count) : count - 1 - dice_below(2)], depth + 1);
        text += 2;
    }
}

const char *random_reduction(bool *is_ordered)
{
    static const char *const ordered[] = {
        "SELECT <A>, <A>, <A> FROM <T> <F>",
        "SELECT <K>, <A>, <A> FROM <T> <F> GROUP BY 1",
        "SELECT <K> AS x, <K> y, <A> FROM <T> <F> GROUP BY x, y",
        "SELECT <K> AS x, <A> AS y FROM <T> <F> GROUP BY x HAVING <A> > 2 ORDER BY y<D>, x <L>",
        "SELECT <K>, <A> AS y FROM <T> <F> GROUP BY 1 HAVING y IS NOT NULL ORDER BY <A><D>, 1<D> <L>",
        "SELECT k AS s, s AS k, <A> FROM a <F> GROUP BY k, s ORDER BY k<D>, s <L>",
        "SELECT n / 100 * 100, <A> FROM a <F> GROUP BY n / 100 HAVING n / 100 <> 3 ORDER BY n / 100<D>",
        "SELECT x.s, sum(x.n), max(x.t) FROM a AS x WHERE x.k > 0 GROUP BY x.s HAVING x.s <> 1 ORDER BY x.s<D>",
        "SELECT CAST(r AS INT) x, n / 9 y, count(*) FROM a GROUP BY x, y HAVING x > '5' OR y > '5'",
        "SELECT k + 1 * 2, <A> FROM a GROUP BY k, k + 1",
        "SELECT s, id, max(id) FROM a <F> GROUP BY s",
        "SELECT DISTINCT <K>, <K> FROM <T> <F> ORDER BY 1<D>, 2 <L>",
        "SELECT * FROM <T> <F> ORDER BY <V><D>, <V><D>, id <L>",
        "SELECT id, <V> AS n FROM a <F> ORDER BY n<D>, id<D> <L>",
        "SELECT id, upper(u) FROM a <F> ORDER BY <V><D> <L>",
        "SELECT id, t FROM a <F> ORDER BY 2<D>, 1 <L>",
        "SELECT id FROM b WHERE n > (SELECT avg(n) FROM a <F>) ORDER BY id",
        "SELECT (SELECT <A> FROM a <F>), (SELECT <A> FROM a <F>)",
    };
    static const char *const unordered[] = {
        "SELECT DISTINCT <K> FROM <T> <F>",
        "SELECT * FROM (SELECT s, <A> FROM a <F> GROUP BY s) JOIN b USING (s)",
        "WITH g AS (SELECT <K> AS x, <A> AS y FROM a GROUP BY x) SELECT count(*), max(y) FROM g",
        "WITH a AS (SELECT * FROM b <F>) SELECT k, <A> FROM a GROUP BY k",
        "SELECT k, <A> FROM a <F> GROUP BY k UNION ALL SELECT k, <A> FROM b GROUP BY k ORDER BY 1",
        "SELECT id, (SELECT count(*) FROM a WHERE a.k = b.k AND id < 50) FROM b",
        "SELECT id FROM b WHERE k IN (SELECT k FROM a <F> ORDER BY <V><D>, id <L>)",
        "SELECT id, <V> FROM a <F>",
        "SELECT u, id FROM a <F>",
    };
    static struct buffer sql;

    buffer_clear(&sql);
    expand(&sql, (*is_ordered = !dice_one_in(4)) ? DICE_PICK(ordered) : DICE_PICK(unordered), 0);
    return buffer_text(&sql);
}
