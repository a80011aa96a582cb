#include "test/fuzz/target.h"

#include "common/base/file.h"
#include "common/sql/create.h"

#include <fcntl.h>
#include <ftw.h>
#include <sanitizer/common_interface_defs.h>
#include <signal.h>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

struct error failure;
static char folder[PATH_MAX];

/* The sanitizers' output is the one that a fuzzer leaves open. */
void give_up(const char *file, int line, const char *condition)
{
    char text[1000];

    snprintf(text, sizeof text, "%s:%d: %s (%s)", file, line, condition, failure.message);
    __sanitizer_report_error_summary(text);
    abort();
}

bool input_next_part(struct input *rest, struct input *part)
{
    char *end = rest->bytes ? memmem(rest->bytes, rest->size, "\n>", 2) : NULL;

    *part = (struct input){rest->bytes, end ? (size_t)(end - rest->bytes) : rest->size};
    *rest = end ? (struct input){end + 2, rest->size - part->size - 2} : (struct input){0};
    if (end)
        *end = '\0';
    return part->bytes;
}

void input_reseal(struct input input)
{
    enum { CHECKED_FROM = FRAME_PREFIX_SIZE + sizeof(uint64_t) };
    char *end = input.bytes + input.size;
    size_t size;

    for (char *at = input.bytes; (at = memmem(at, end - at, FRAME_MAGIC, FRAME_MAGIC_SIZE));) {
        if (frame_measure(at, end - at, &size, &failure) < 0 || !size || size > (size_t)(end - at))
            size = 1;
        else
            memcpy(at + FRAME_PREFIX_SIZE,
                   &(uint64_t){XXH3_64bits(at + CHECKED_FROM, size - CHECKED_FROM)},
                   sizeof(uint64_t));
        at += size;
    }
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *place)
{
    return place->level ? remove(path) : 0;
}

void folder_clear(void)
{
    REQUIRE(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

/* It is dated long ago, or a reader of a trace would wait for more. */
void folder_put(const char *name, struct input content)
{
    int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    REQUIRE(fd >= 0 && file_write(fd, content.bytes, content.size, &failure) == 0);
    futimens(fd, (struct timespec[]){{1, 0}, {1, 0}});
    close(fd);
}

const struct table *sample_table(void)
{
    static struct table table = {.full_name = "default.t"};

    REQUIRE(table.columns.count || (sql_parse_create(SAMPLE_TABLE, &table, &failure) == 0 &&
                                    table_add_metadata(&table, &failure) == 0));
    return &table;
}

static void remove_folder(void)
{
    folder_clear();
    rmdir(folder);
}

static target *set_up(const char *name)
{
    static const struct {
        const char *name;
        target *run;
    } targets[] = {{"sql", fuzz_sql},           {"frame", fuzz_frame},     {"rules", fuzz_rules},
                   {"settings", fuzz_settings}, {"trace", fuzz_trace},     {"rows", fuzz_rows},
                   {"ring", fuzz_ring},         {"request", fuzz_request}, {"import", fuzz_import},
                   {"reply", fuzz_reply},       {"packets", fuzz_packets}, {"tuples", fuzz_tuples}};

    snprintf(folder, sizeof folder, "%s/fuzz-XXXXXX", file_temporary_folder());
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
    setenv("XDG_CACHE_HOME", folder, true);
    unsetenv("DEBUGINFOD_URLS");
    signal(SIGPIPE, SIG_IGN);
    sqlite3_hard_heap_limit64(256 << 20);
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (!strcmp(name, targets[i].name))
            return targets[i].run;
    give_up(__FILE__, __LINE__, "FUZZ_TARGET names no target");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static target *run;
    struct input input = {calloc(size + 1, 1), size};
    int outside = open(".", O_PATH);

    run = run ? run : set_up(getenv("FUZZ_TARGET"));
    REQUIRE(input.bytes && chdir(folder) == 0);
    memcpy(input.bytes, bytes, size);
    run(input);
    REQUIRE(fchdir(outside) == 0);
    close(outside);
    free(input.bytes);
    return 0;
}
