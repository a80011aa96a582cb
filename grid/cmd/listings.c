/* rgma-grid list, cancel and balance, which only read and write rows. */
#include "grid/cmd/command.h"
#include "grid/link/board.h"
#include "librgma/print.h"

#define CANCEL_PATIENCE (10 * SECOND)
#define FORMAT_HELP \
    "  --format FORMAT      grid, csv or json\n" \
    "  --server URL         the R-GMA server\n"

static const char engines_sql[] =
    "SELECT Host, Architecture, Cores, BusyCores, MemoryMB, round(Load, 2) AS Load, "
    "Price, Owner FROM grid.Engine ORDER BY Host, Owner",
                  work_sql[] =
                      "SELECT Work, State, Waiting, Running, Succeeded, Failed, Reason, Command "
                      "FROM grid.Work WHERE Owner = ? ORDER BY Submitted";

static int print_query(const struct member *member, const char *format, const char *sql,
                       struct error *err)
{
    struct printer printer = {.format = format_named(format ? format : "grid"), .out = stdout};
    struct subscriber subscriber = {};
    struct buffer text = {};

    if (!printer.format)
        return error_set(err, "the format must be grid, csv or json");
    member_spell(&text, sql, member->subject);

    int status = member_subscribe(member, &subscriber, QUERY_LATEST, &text, err) < 0
                     ? -1
                     : subscriber_print(&subscriber, &printer, err);
    subscriber_free(&subscriber);
    return status;
}

static int list(struct options *options)
{
    struct error err;
    const struct member *member = command_join(options, &err);

    return !member || print_query(member, options->format,
                                  options->uses_engines ? engines_sql : work_sql, &err) < 0
               ? command_fail(EXIT_FAILURE, &err)
               : EXIT_SUCCESS;
}

const struct command list_command = {
    "list",
    "[--engines] [--format grid|csv|json] [--server URL]",
    "List your work that waits, runs, or has ended in the last hour.\n\n"
    "  --engines            list the engines instead\n" FORMAT_HELP,
    "server format engines ",
    0,
    0,
    list,
};

static void note_row(void *found, const struct value *)
{
    *(bool *)found = true;
}

/* Returns 1, 0 or -1. */
static int is_going(const struct member *member, const char *work, struct error *err)
{
    bool found = false;

    return member_ask(
               member, true, note_row, &found, err,
               "SELECT 1 FROM grid.Work WHERE Owner = ? AND Work = ? AND State IN ('waiting', 'running')",
               member->subject, work) < 0
               ? -1
               : found;
}

static int cancel_work(const struct member *member, const char *work, struct error *err)
{
    struct board board = {member, .latest_seconds = 60};
    int64_t deadline = clock_monotonic() + CANCEL_PATIENCE;
    int status = is_going(member, work, err);

    if (status == 0)
        return error_set(err, "you have no work %s that waits or runs; see rgma-grid list", work);
    if (status < 0 ||
        board_add(&board, "grid.Cancel", ROW(value_text(member->subject), value_text(work)), err) <
            0 ||
        board_send(&board, err) < 0)
        status = -1;
    board_close(&board, true);
    while (status > 0 && clock_monotonic() < deadline) {
        clock_sleep(50 * MILLISECOND);
        status = is_going(member, work, err);
    }
    return status > 0 ? error_set(err, "the submitter of %s does not answer", work) : status;
}

static int cancel(struct options *options)
{
    struct error err;
    const struct member *member = command_join(options, &err);
    int status = member ? EXIT_SUCCESS : command_fail(EXIT_FAILURE, &err);

    for (char **work = options->operands; member && *work; work++)
        if (cancel_work(member, *work, &err) < 0)
            status = command_fail(EXIT_FAILURE, &err);
    return status;
}

const struct command cancel_command = {
    "cancel",
    "[--server URL] WORK...",
    "End work of yours, by the name that rgma-grid list shows.\n",
    "server ",
    1,
    INT_MAX,
    cancel,
};

static int show_balance(const struct member *member, const char *format, struct error *err)
{
    bool has_bank = false, has_account = false;

    if (member_ask(member, true, note_row, &has_bank, err, "SELECT 1 FROM grid.Bank") < 0 ||
        member_ask(member, true, note_row, &has_account, err,
                   "SELECT 1 FROM grid.Account WHERE Subject = ?", member->subject) < 0)
        return -1;
    if (!has_bank)
        return error_set(err, "no bank is running; your own engines need none");
    if (!has_account)
        return error_set(err, "%s has no account at the bank", member->subject);
    return print_query(
        member, format,
        "SELECT Allowance / 1e6 AS Allowance, Earnings / 1e6 AS Earnings, Cap / 1e6 AS Cap "
        "FROM grid.Account WHERE Subject = ?",
        err);
}

static int balance(struct options *options)
{
    struct error err;
    const struct member *member = command_join(options, &err);

    return !member || show_balance(member, options->format, &err) < 0
               ? command_fail(EXIT_FAILURE, &err)
               : EXIT_SUCCESS;
}

const struct command balance_command = {
    "balance",
    "[--format grid|csv|json] [--server URL]",
    "Show your allowance and your earnings, in credits.\n\n" FORMAT_HELP,
    "server format ",
    0,
    0,
    balance,
};
