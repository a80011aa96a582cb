#include "consumer/access.h"

#include "common/sql/where.h"
#include "schema/rules.h"

/* Takes over `more`, whose being NULL is a lack of memory. */
static int narrow(struct access *access, struct condition *more, struct error *err)
{
    access->where = access->where ? condition_join(CONDITION_AND, access->where, more) : more;
    return access->where ? 0 : error_no_memory(err);
}

int access_open(struct access *access, const struct relation *relation,
                const struct query_terms *terms, const char *predicate, int64_t cut_off,
                struct error *err)
{
    const struct table *base = &relation->base->table;
    struct condition *wanted;

    access->relation = relation_share(relation);
    if ((terms->peer.asks
             ? sql_parse_where(token_at(terms->peer.predicate), base, &access->where, err)
             : rules_condition(relation->rules, base, terms->reader, 'R', &access->where, err)) <
            0 ||
        sql_parse_where(token_at(predicate), base, &wanted, err) < 0 ||
        (wanted && narrow(access, wanted, err) < 0))
        return -1;
    if (cut_off == INT64_MIN)
        return 0;
    return narrow(
        access,
        condition_not(condition_test(CONDITION_LESS, table_metadata_index(base, METADATA_TIMESTAMP),
                                     value_timestamp(cut_off))),
        err);
}

void access_free(struct access *access)
{
    condition_free(access->where);
    relation_release(access->relation);
    *access = (struct access){0};
}
