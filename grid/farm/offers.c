#include "grid/farm/offers.h"

#include "common/base/number.h"
#include "grid/bank/accounts.h"
#include "grid/link/service.h"

#include <math.h>

enum {
    OWNER,
    ADDRESS,
    HOST,
    ARCHITECTURE,
    CORES,
    MEMORY,
    DISK,
    SECONDS,
    PRICE,
    SERVES,
    LOAD,
    IS_MEMBER
};

struct survey {
    const struct farm_terms *terms;
    offer_visitor *visit;
    int nearest;
    struct error *why_none;
};

static const char *text_of(struct value value)
{
    return value.type == VALUE_TEXT ? value.text : "";
}

static struct offer offer_of(const struct farm_terms *terms, const struct value *row)
{
    const struct needs *asked = &terms->needs;
    int64_t cores = MAX(row[CORES].integer, 1);
    int64_t megabytes = asked->megabytes ?: row[MEMORY].integer / cores * MIN(asked->cores, cores);
    bool is_own = !strcmp(text_of(row[OWNER]), terms->member->subject);

    return (struct offer){text_of(row[OWNER]),
                          text_of(row[HOST]),
                          row[ADDRESS].integer,
                          is_own ? 0 : llround(MIN(MAX(row[PRICE].real, 0), MAX_CREDITS) * CREDIT),
                          cores,
                          {asked->cores, megabytes,
                           asked->disk_megabytes ?: MIN(row[DISK].integer, megabytes),
                           asked->seconds ?: row[SECONDS].integer},
                          row[LOAD].real};
}

/* Returns 0 if it fits, and otherwise the number of the first test that it fails. Anyone can
 * register an engine, and would then see the program and its files. */
static int judge(const struct farm_terms *terms, const struct offer *offer, const struct value *row,
                 struct error *why)
{
    const char *architecture =
        terms->architecture ? terms->architecture : terms->cargo.architecture;
    bool is_own = !strcmp(offer->owner, terms->member->subject);
    const struct needs *needs = &offer->needs;
    int test = 0;

#define REQUIRE(holds, ...) \
    if (test++, !(holds)) \
    return error_set(why, __VA_ARGS__), test
    REQUIRE(is_own || subjects_include(text_of(row[SERVES]), terms->member->subject),
            "no engine serves %s", terms->member->subject);
    REQUIRE(is_own || row[IS_MEMBER].integer || subjects_include(terms->trusted, offer->owner),
            "an engine's owner is no member of the bank; to use it anyway, give --trust '%s'",
            offer->owner);
    REQUIRE(!architecture || !strcmp(architecture, text_of(row[ARCHITECTURE])),
            "no engine has the architecture %s", architecture);
    REQUIRE(needs->cores <= offer->cores, "no engine has %lld cores", (long long)needs->cores);
    REQUIRE(needs->megabytes > 0 && needs->megabytes <= row[MEMORY].integer,
            "no engine has %lld MB of memory", (long long)needs->megabytes);
    REQUIRE(needs->disk_megabytes > 0 && needs->disk_megabytes <= row[DISK].integer,
            "no engine gives a task %lld MB of disk", (long long)needs->disk_megabytes);
    REQUIRE(terms->cargo.size <= needs->disk_megabytes << 20,
            "the files take %lld MB, and a task gets %lld MB of disk; see --disk and --memory",
            (long long)(terms->cargo.size >> 20) + 1, (long long)needs->disk_megabytes);
    REQUIRE(needs->seconds > 0 && needs->seconds <= row[SECONDS].integer,
            "no engine gives a task %lld s", (long long)needs->seconds);
    REQUIRE(offer->price <= terms->max_price, "no engine is as cheap as --max-price");
    return 0;
}

static void consider(void *context, const struct value *row)
{
    struct survey *survey = context;
    struct offer offer = offer_of(survey->terms, row);
    struct error why;
    int failed_test = judge(survey->terms, &offer, row, &why);

    if (!failed_test)
        survey->visit(&offer);
    if (failed_test > survey->nearest) {
        survey->nearest = failed_test;
        *survey->why_none = why;
    }
}

int offers_survey(const struct farm_terms *terms, offer_visitor *visit, struct error *why_none)
{
    struct survey survey = {terms, visit, 0, why_none};
    struct error err;

    error_set(why_none, "no engine is running; start one with rgma-grid engine");
    if (member_ask(
            terms->member, true, consider, &survey, &err,
            "SELECT Owner, Address, Host, Architecture, Cores, MemoryMB, DiskMB, Seconds, Price, "
            "Serves, Load, Owner IN (SELECT Subject FROM grid.Member) FROM grid.Engine") >= 0)
        return 0;
    *why_none = err;
    return -1;
}
