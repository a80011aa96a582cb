/* A master and its workers, on the space "s". */
#include "test/programs/cases.h"

#include <errno.h>
#include <rgmagrid.h>
#include <unistd.h>

static struct rgmagrid_space *space;

static int must(int status)
{
    if (status < 0)
        fprintf(stderr, "%s\n", rgmagrid_error(space));
    REQUIRE(status >= 0);
    return status;
}

#define FIELDS(...) \
    (struct rgmagrid_field[]) \
    { \
        __VA_ARGS__ \
    }
#define ANY rgmagrid_any(RGMAGRID_ANY)

static void put_tasks(void)
{
    for (long i = 1; i <= amount; i++)
        must(rgmagrid_put(space, FIELDS(rgmagrid_text("task"), rgmagrid_integer(i)), 2));
}

/* Each task takes `amount` milliseconds. It leaves once there is a tuple "stop". */
static void work(void)
{
    struct rgmagrid_tuple task;

    while (!must(rgmagrid_read(space, FIELDS(rgmagrid_text("stop")), 1, 0, &task))) {
        if (!must(rgmagrid_take(space, FIELDS(rgmagrid_text("task"), ANY), 2, 200, 2000, &task)))
            continue;
        usleep((useconds_t)amount * 1000);
        must(
            rgmagrid_finish(space, task.lease, FIELDS(rgmagrid_text("result"), task.fields[1]), 2));
    }
}

static void collect(void)
{
    struct rgmagrid_tuple result;

    for (long i = 0; i < amount; i++) {
        must(rgmagrid_take(space, FIELDS(rgmagrid_text("result"), ANY), 2, RGMAGRID_FOR_EVER,
                           RGMAGRID_FOR_EVER, &result));
        printf("%lld\n", (long long)result.fields[1].integer);
    }
    must(rgmagrid_put(space, FIELDS(rgmagrid_text("stop")), 1));
}

static void hold_a_lease(void)
{
    must(rgmagrid_take(space, FIELDS(rgmagrid_text("task"), ANY), 2, RGMAGRID_FOR_EVER, 600000,
                       &(struct rgmagrid_tuple){}));
    puts("holding");
    fflush(stdout);
    pause();
}

/* Puts `amount` tuples of a megabyte, and reads the last back. */
static void put_large(void)
{
    static char bytes[1 << 20];
    struct rgmagrid_tuple found;

    for (long i = 0; i < amount; i++) {
        memset(bytes, (int)i, sizeof bytes);
        must(rgmagrid_put(space, FIELDS(rgmagrid_integer(i), rgmagrid_bytes(bytes, sizeof bytes)),
                          2));
    }
    REQUIRE(must(rgmagrid_read(space, FIELDS(rgmagrid_integer(amount - 1), ANY), 2, 0, &found)));
    REQUIRE(found.fields[1].size == sizeof bytes &&
            !memcmp(found.fields[1].data, bytes, sizeof bytes));
}

static void refuses(int status, const char *why)
{
    REQUIRE(status < 0 && strstr(rgmagrid_error(space), why));
}

static void make_mistakes(void)
{
    refuses(rgmagrid_put(space, NULL, 0), "from 1 to 64 fields");
    refuses(rgmagrid_put(space, FIELDS(ANY), 1), "wildcard");
    refuses(rgmagrid_put(space, FIELDS(rgmagrid_text(NULL)), 1), "field 1 is null");
    refuses(rgmagrid_put(space, FIELDS(rgmagrid_any('x')), 1), "field 1 is malformed");
    refuses(rgmagrid_put(space, FIELDS(rgmagrid_bytes("", 9 << 20)), 1), "at most 8 MB");
    refuses(rgmagrid_take(space, FIELDS(ANY), 1, 0, 0, NULL), "a lease lasts");
    REQUIRE(rgmagrid_barrier() < 0 && errno == ENOENT);
    must(rgmagrid_put(space, FIELDS(rgmagrid_real(-0.0)), 1));
    REQUIRE(must(rgmagrid_take(space, FIELDS(rgmagrid_real(0)), 1, 0, RGMAGRID_FOR_EVER, NULL)));
}

int main(int argc, char **argv)
{
    space = rgmagrid_open("s", argc > 3 ? argv[3] : NULL);
    run_case((struct named_case[]){CASE(put_tasks),
                                   CASE(work),
                                   CASE(collect),
                                   CASE(hold_a_lease),
                                   CASE(put_large),
                                   CASE(make_mistakes),
                                   {}},
             argc, argv);
    rgmagrid_close(space);
    return 0;
}
