/* The commands that use a tuple space. */
#include "common/base/file.h"
#include "grid/cmd/command.h"
#include "grid/space/client.h"
#include "grid/task/door.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { EXIT_NO = 1, EXIT_ERROR = 2 };

#define WORDS_HELP \
    "A FIELD is an integer, a real, hex:BYTES, or text. Text that could be taken for another kind has\n" \
    "text: before it, and may then use \\\\, \\n, \\t and \\xNN.\n"
#define OPTIONS_HELP \
    "  --owner SUBJECT      who runs the space (you)\n" \
    "  --server URL         the R-GMA server\n"
#define FIND_HELP \
    WORDS_HELP "In a template it may also be ?, ?integer, ?real, ?text or ?bytes.\n\n" \
               "  --wait SECONDS       exit with 1 if none has come by then (for ever)\n"
#define LEASE_HELP "It exits with 1, and does nothing, if another has taken the tuple since.\n\n"

static int read_lease(const char *word, struct rgmagrid_lease *lease, struct error *err)
{
    uint64_t *numbers[] = {&lease->part, &lease->tuple, &lease->secret};
    char *end = (char *)word;

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        const char *start = end + !!i;

        *numbers[i] = strtoull(start, &end, 16);
        if (end == start || *end != (i + 1 < COUNT_OF(numbers) ? '-' : '\0'))
            return error_set(err, "%.80s is not a lease, as take --lease prints it", word);
    }
    return 0;
}

static int print(struct space_answer answer, struct error *err)
{
    struct buffer line = {};

    if (answer.lease.secret)
        buffer_printf(&line, "%" PRIx64 "-%" PRIx64 "-%" PRIx64 "\t", answer.lease.part,
                      answer.lease.tuple, answer.lease.secret);
    tuple_spell(&line, answer.tuple, "\t");
    buffer_append_byte(&line, '\n');

    int status =
        buffer_check(&line, err) < 0 ? -1 : file_write(STDOUT_FILENO, line.data, line.size, err);
    buffer_free(&line);
    return status;
}

static int ask(struct options *options, enum packet_type type)
{
    struct space_client client = {options->operands[0], .owner = options->owner};
    bool finds = type == PACKET_READ || type == PACKET_TAKE;
    char **word = options->operands + 1;
    struct rgmagrid_lease lease = {};
    struct space_answer answer;
    struct buffer fields = {};
    struct error err;
    int status = type >= PACKET_FINISH ? read_lease(*word++, &lease, &err) : 0;

    while (status == 0 && *word)
        status = tuple_append_word(&fields, *word++, &err);
    if (status == 0 && !door_is_only_way() && !(client.site = options_site(options, &err)))
        status = -1;
    if (status == 0)
        status = space_ask(&client, type,
                           (struct space_request){.tuple = (int64_t)lease.tuple,
                                                  .secret = (int64_t)lease.secret,
                                                  .wait_ms = finds ? options->wait : 0,
                                                  .lease_ms = options->lease,
                                                  .fields = {fields.data, fields.size}},
                           (int64_t)lease.part, &answer, &err);
    if (status > 0 && finds && print(answer, &err) < 0)
        status = -1;
    space_client_free(&client);
    buffer_free(&fields);
    return status < 0 ? command_fail(EXIT_ERROR, &err) : status ? EXIT_SUCCESS : EXIT_NO;
}

#define COMMAND(name, type, synopsis, help, own_options, most) \
    static int run_##name(struct options *options) \
    { \
        return ask(options, type); \
    } \
    const struct command name##_command = { \
        #name, synopsis, help OPTIONS_HELP, "server owner " own_options, 2, most, run_##name}

COMMAND(put, PACKET_PUT, "[OPTION]... SPACE FIELD...",
        "Put a tuple in a space.\n\n" WORDS_HELP "\n", "", INT_MAX);
COMMAND(
    read, PACKET_READ, "[OPTION]... SPACE FIELD...",
    "Print the oldest tuple that matches a template, with tabs between its fields.\n\n" FIND_HELP,
    "wait ", INT_MAX);
COMMAND(
    take, PACKET_TAKE, "[OPTION]... SPACE FIELD...",
    "Print the oldest tuple that matches a template, and take it out of the space.\n\n" FIND_HELP
    "  --lease SECONDS      it comes back then, unless it is finished; the lease is printed first\n",
    "wait lease ", INT_MAX);
COMMAND(finish, PACKET_FINISH, "[OPTION]... SPACE LEASE [FIELD]...",
        "Remove a leased tuple and put its result, in one step.\n\n" WORDS_HELP LEASE_HELP, "",
        INT_MAX);
COMMAND(release, PACKET_RELEASE, "[OPTION]... SPACE LEASE",
        "Give a leased tuple back.\n\n" LEASE_HELP, "", 2);
COMMAND(renew, PACKET_RENEW, "--lease SECONDS [OPTION]... SPACE LEASE",
        "Have a lease last so long from now.\n\n" LEASE_HELP, "lease ", 2);
