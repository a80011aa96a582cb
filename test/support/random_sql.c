#include "test/support/random_sql.h"

#include "common/sql/quote.h"
#include "test/support/check.h"
#include "test/support/dice.h"

static const int64_t integers[] = {
    0, 1, 2, 3, 7, -1, -5, 1000, INT64_MAX, -INT64_MAX, (INT64_C(1) << 53) + 1};
static const double reals[] = {0, 1, 2.5, -2.5, 0.125, 1e300, -1e300, 1000, 0x1p53};
static const char *const texts[] = {"",  "a",  "A", "ab", "b",   "it's",
                                    "é", "a%", "1", "7",  "a_c", "abc"};
static const char *const patterns[] = {"'%'", "'a%'", "'_'",  "'%b%'", "'a_c'",
                                       "''",  "'%_'", "'A%'", "'1%'"};

sqlite3 *random_sql_judge(bool latest)
{
    const char *key = latest ? "UNIQUE ON CONFLICT REPLACE" : "";
    char *sql = sqlite3_mprintf("PRAGMA case_sensitive_like = ON; CREATE TABLE a (id BIGINT %s, i "
                                "BIGINT, r DOUBLE, s TEXT);"
                                "CREATE TABLE b (id BIGINT %s, i BIGINT, r DOUBLE, s TEXT)",
                                key, key);
    sqlite3 *db;

    CHECK(sqlite3_open(":memory:", &db) == SQLITE_OK &&
          sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK);
    sqlite3_free(sql);
    return db;
}

static struct value random_value(size_t column)
{
    if (dice_one_in(8))
        return value_null();
    return column <= 1   ? value_integer(DICE_PICK(integers))
           : column == 2 ? value_real(DICE_PICK(reals))
                         : value_text(DICE_PICK(texts));
}

const char *random_sql_row(sqlite3 *judge, const char *table, int64_t id, struct value *row)
{
    static struct buffer sql;

    buffer_clear(&sql);
    buffer_printf(&sql, "INSERT INTO %s VALUES (", table);
    for (size_t i = 0; i < RANDOM_COLUMN_COUNT; i++) {
        row[i] = i ? random_value(i) : value_integer(id);
        sql_append_literal(&sql, row[i]);
        buffer_append_byte(&sql, i + 1 < RANDOM_COLUMN_COUNT ? ',' : ')');
    }
    CHECK(sqlite3_exec(judge, buffer_text(&sql), NULL, NULL, NULL) == SQLITE_OK);
    return sql.data;
}

static void append_test(struct buffer *sql, const char *prefix)
{
    static const char *const names[] = {"id", "i", "r", "s"};
    static const char *const comparisons[] = {"=", "<>", "<", "<=", ">", ">=", "==", "!="};
    size_t column = dice_below(RANDOM_COLUMN_COUNT);
    size_t like = dice_one_in(8) ? dice_below(RANDOM_COLUMN_COUNT) : column;
    const char *negation = dice_one_in(3) ? "NOT " : "";
    size_t form = dice_below(8);

    buffer_printf(sql, "%s%s ", prefix, names[column]);
    if (form == 0) {
        buffer_printf(sql, "IS %sNULL", negation);
    } else if (form == 1) {
        buffer_printf(sql, "%sLIKE %s", negation, DICE_PICK(patterns));
    } else if (form == 2 || form == 3) {
        buffer_printf(sql, "%s%s", negation, form == 2 ? "IN (" : "BETWEEN ");
        sql_append_literal(sql, random_value(like));
        buffer_append_text(sql, form == 2 ? ", " : " AND ");
        sql_append_literal(sql, random_value(like));
        buffer_append_text(sql, form == 2 ? ")" : "");
    } else {
        buffer_printf(sql, "%s ", DICE_PICK(comparisons));
        sql_append_literal(sql, random_value(like));
    }
}

static void append_condition(struct buffer *sql, const char *prefix, int depth)
{
    if (!depth || dice_one_in(3)) {
        append_test(sql, prefix);
        return;
    }
    buffer_append_text(sql, dice_one_in(4) ? "NOT (" : "(");
    append_condition(sql, prefix, depth - 1);
    buffer_append_text(sql, dice_one_in(2) ? " AND " : " OR ");
    append_condition(sql, prefix, depth - 1);
    buffer_append_byte(sql, ')');
}

const char *random_sql_query(void)
{
    /* ? is a condition, and X and Y are conditions on those tables. */
    static const char *const shapes[] = {
        "SELECT * FROM a WHERE ?",
        "SELECT s, id AS n FROM a WHERE ? AND ?",
        "SELECT id + 1, upper(s) FROM b WHERE ? OR ?",
        "SELECT count(*), count(r), min(s), max(i), sum(id) FROM a WHERE ?",
        "SELECT s, count(*), min(r), avg(id) FROM a WHERE ? GROUP BY s",
        "SELECT i, s, count(*) FROM a GROUP BY i, s HAVING count(*) > 1",
        "SELECT DISTINCT i FROM b WHERE ?",
        "SELECT id, r FROM a WHERE ? ORDER BY r DESC, id LIMIT 5",
        "SELECT x.id, y.id FROM a x JOIN b y ON x.i = y.i WHERE X AND Y",
        "SELECT x.id, y.id FROM a x JOIN a y ON x.s = y.s AND x.r = y.r WHERE X",
        "SELECT x.id, y.id FROM a x JOIN b y ON x.i = y.r WHERE Y",
        "SELECT x.id, y.id FROM a x JOIN b y ON x.i = y.s",
        "SELECT x.id, y.s FROM a x LEFT JOIN b y ON x.id = y.id AND Y WHERE X",
        "SELECT x.id, y.id FROM b x JOIN a y ON y.i BETWEEN x.r AND x.i",
        "SELECT x.id, y.id FROM b x JOIN a y ON y.r > x.i - 3 AND y.r <= x.r * -1 AND Y",
        "SELECT x.id, y.id FROM b x JOIN a y ON x.s = y.s AND y.id >= x.id AND y.id < x.s + 40",
        "SELECT x.id, y.id FROM b x JOIN a y ON y.i = x.r AND y.r < x.s",
        "SELECT id FROM a WHERE s IN (SELECT s FROM b WHERE ?)",
        "SELECT id FROM a x WHERE NOT EXISTS (SELECT 1 FROM b y WHERE y.i > x.i AND Y)",
        "SELECT id, rank() OVER (PARTITION BY s ORDER BY i) FROM a WHERE ?",
        "SELECT count(*), (SELECT count(*) FROM main.a) FROM a WHERE ?",
        "SELECT count(*) FROM a WHERE ? UNION ALL SELECT count(*) FROM 'a'",
        "SELECT s FROM a WHERE ? EXCEPT SELECT s FROM b WHERE ?",
    };
    static struct buffer sql;

    buffer_clear(&sql);
    for (const char *at = DICE_PICK(shapes); *at; at++) {
        if (*at == '?' || ((*at == 'X' || *at == 'Y') && at[-1] == ' '))
            append_condition(&sql, *at == '?' ? "" : *at == 'X' ? "x." : "y.", 2);
        else
            buffer_append_byte(&sql, *at);
    }
    return buffer_text(&sql);
}
