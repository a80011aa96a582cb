#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "grid/bank/caps.h"
#include "grid/cmd/command.h"
#include "grid/space/tuple.h"
#include "librgma/own_server.h"

#include <getopt.h>
#include <stdio.h>

enum kind { FLAG, TEXT, LIST, COUNT, SECONDS, CREDITS };
enum { FIRST_KNOWN = 256 }; /* of what getopt_long() returns */

#define OPTION(name, kind, field) {name, kind, offsetof(struct options, field)}
static const struct known {
    const char *name;
    enum kind kind;
    size_t offset;
} known[] = {
    OPTION("server", TEXT, server),
    OPTION("format", TEXT, format),
    OPTION("architecture", TEXT, architecture),
    OPTION("space", TEXT, space),
    OPTION("owner", TEXT, owner),
    OPTION("data", TEXT, data),
    OPTION("cores", COUNT, needs.cores),
    OPTION("memory", COUNT, needs.megabytes),
    OPTION("disk", COUNT, needs.disk_megabytes),
    OPTION("time", COUNT, needs.seconds),
    OPTION("processes", COUNT, processes),
    OPTION("array", COUNT, array),
    OPTION("jobs", COUNT, jobs),
    OPTION("quota", COUNT, quota),
    OPTION("price", CREDITS, price),
    OPTION("max-price", CREDITS, max_price),
    OPTION("wait", SECONDS, wait),
    OPTION("lease", SECONDS, lease),
    OPTION("period", SECONDS, period),
    OPTION("top-up", SECONDS, top_up),
    OPTION("allow", LIST, allowed),
    OPTION("allow-read", LIST, readers),
    OPTION("allow-put", LIST, putters),
    OPTION("trust", LIST, trusted),
    OPTION("file", LIST, files),
    OPTION("share", LIST, shared),
    OPTION("trace", FLAG, traces),
    OPTION("engines", FLAG, uses_engines),
    OPTION("text", FLAG, is_text),
};

[[noreturn]] static void refuse(const struct command *command, const char *what, const char *word)
{
    log_line("%s%s; see rgma-grid %s --help", what, word, command->name);
    exit(EXIT_USAGE);
}

/* Returns the start of a complaint, or NULL. Seconds are written as credits are. */
static const char *take(const struct known *option, void *field)
{
    int64_t *number = field;

    switch (option->kind) {
    case FLAG:
        *(bool *)field = true;
        return NULL;
    case TEXT:
        *(const char **)field = optarg;
        return *optarg ? NULL : "a value must follow --";
    case LIST:
        buffer_printf(field, "%s%s", ((struct buffer *)field)->size ? "\n" : "", optarg);
        return *optarg && !strchr(optarg, '\n') ? NULL : "one line of text must follow --";
    case COUNT:
        return number_parse(optarg, 1, INT32_MAX, number)
                   ? NULL
                   : "a whole number from 1 up must follow --";
    case SECONDS:
        return credits_parse(optarg, number) && (*number = (*number + 999) / 1000) <= INT32_MAX
                   ? NULL
                   : "a number of seconds, up to 24 days, must follow --";
    default:
        return credits_parse(optarg, number) ? NULL : "a number of credits must follow --";
    }
}

static bool is_among(const char *names, const char *name)
{
    for (size_t size = strlen(name); *names; names = strchr(names, ' ') + 1)
        if (!strncmp(names, name, size) && names[size] == ' ')
            return true;
    return false;
}

struct options options_read(const struct command *command, int argc, char **argv)
{
    struct option own[COUNT_OF(known) + 3] = {{"help", 0, NULL, 'h'}, {"version", 0, NULL, 'V'}},
                                        *next = own + 2;
    struct options options = {.max_price = INT64_MAX,
                              .wait = RGMAGRID_FOR_EVER,
                              .lease = RGMAGRID_FOR_EVER,
                              .argv = argv};
    /* After a program or a space, a word that starts with - is no option of ours. */
    const char *letters = command->most_operands == INT_MAX ? "+:h" : ":h";

    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (is_among(command->options, known[i].name))
            *next++ =
                (struct option){known[i].name, known[i].kind != FLAG, NULL, FIRST_KNOWN + (int)i};
    for (int found; (found = getopt_long(argc, argv, letters, own, NULL)) != -1;) {
        if (found == 'h')
            exit(printf("Usage: rgma-grid %s %s\n%s", command->name, command->synopsis,
                        command->help) < 0);
        if (found == 'V')
            exit(puts("rgma-grid " PACKAGE_VERSION) < 0);
        if (found < FIRST_KNOWN)
            refuse(command, found == ':' ? "a value must follow " : "unknown option ",
                   argv[optind - 1]);

        const struct known *option = &known[found - FIRST_KNOWN];
        const char *fault = take(option, (char *)&options + option->offset);
        if (fault)
            refuse(command, fault, option->name);
        if (is_among(FARM_OPTIONS, option->name))
            options.farm_option = option->name;
    }
    options.operands = argv + optind;
    options.operand_count = argc - optind;
    if (options.operand_count < command->least_operands)
        refuse(command, "an argument is missing", "");
    if (options.operand_count > command->most_operands)
        refuse(command, "unexpected argument ", options.operands[command->most_operands]);
    return options;
}

const struct site *options_site(const struct options *options, struct error *err)
{
    return options->server || site_is_named() || own_server_reach(err) == 0
               ? site_find(options->server, err)
               : NULL;
}

const struct member *command_join(const struct options *options, struct error *err)
{
    static struct member member;

    file_allow_many_descriptors();
    return member_join(&member, options_site(options, err), err) < 0 || loop_start(err) < 0
               ? NULL
               : &member;
}

int command_fail(int status, const struct error *err)
{
    log_line("%s", err->message);
    return status;
}

int farm_terms_read(struct farm_terms *terms, struct options *options, struct error *err)
{
    char *paths = options->files.size ? (char *)buffer_text(&options->files) : NULL;

    terms->needs = options->needs;
    terms->needs.cores = MAX(options->needs.cores, 1);
    terms->architecture = options->architecture;
    terms->max_price = options->max_price;
    terms->trusted = buffer_text(&options->trusted);
    for (const char *path; (path = strsep(&paths, "\n"));)
        if (cargo_add(&terms->cargo, path, err) < 0)
            return -1;
    if (options->space && space_check_name(options->space, err) < 0)
        return -1;
    terms->member = command_join(options, err);
    terms->errands = (struct errand_terms){terms->member, options->space, options->owner};
    return terms->member ? 0 : -1;
}
