#include "cli/shell/terminal.h"

#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/names.h"
#include "cli/output.h"
#include "cli/shell/statement.h"
#include "common/base/file.h"

#include <editline/readline.h>
#include <strings.h>

enum { SAVED_LINES = 1000 };

/* libedit's callbacks take no context. */
static struct gatherer gatherer;
static text_list candidates;

/* Adds the next word of each command that begins with the words before the cursor. */
static void add_command_words(const char *line, const char *cursor)
{
    for (const struct command *command = commands; command->words; command++) {
        struct token typed = token_at(line), word = token_at(command->words);
        char name[TABLE_MAX_NAME + 1];

        for (; typed.text < cursor && typed.size == word.size && typed.size &&
               !strncasecmp(typed.text, word.text, word.size);
             typed = token_after(typed))
            word = token_after(word);
        if (typed.text >= cursor && token_accept_name(&word, name))
            text_list_add(&candidates, name, &(struct error){0});
    }
}

static void add_names(const char *line, const char *cursor)
{
    struct token last = {0}, before = {0};
    char vdb[TABLE_MAX_NAME + 1];

    for (struct token token = token_at(line); token.size && token.text < cursor;
         token = token_after(token)) {
        before = last;
        last = token;
    }
    if (token_is(last, "FROM JOIN INTO TABLE VIEW DESCRIBE OF LOAD STORE")) {
        names_of_tables(gatherer.session->vdb, &candidates);
        return;
    }
    if (token_is(last, ".") && token_accept_name(&before, vdb))
        names_of_tables(vdb, &candidates);
    if (!candidates.count)
        names_of_columns(gatherer.session, line, &candidates);
}

static char *next_candidate(const char *start, int continuing)
{
    static size_t next;

    for (next = continuing ? next : 0; next < candidates.count;)
        if (!strncasecmp(candidates.items[next++], start, strlen(start)))
            return strdup(candidates.items[next - 1]);
    return NULL;
}

static char **complete(const char *word, int start, int)
{
    struct buffer all = {0};

    buffer_append(&all, gatherer.text.data, gatherer.text.size);
    buffer_append_text(&all, rl_line_buffer);

    const char *line = buffer_text(&all), *cursor = line + gatherer.text.size + start;
    struct token first = token_at(line);
    bool wants_file =
        first.text < cursor && token_is(first, "READ IMPORT") && token_after(first).text >= cursor;
    text_list_free(&candidates);
    if (!all.failed && !wants_file)
        add_command_words(line, cursor);
    if (!all.failed && !wants_file && !candidates.count)
        add_names(line, cursor);
    buffer_free(&all);
    rl_attempted_completion_over = !wants_file;
    return wants_file ? NULL : rl_completion_matches(word, next_candidate);
}

static void greet(void)
{
    struct reply reply = {0};
    struct error err;
    const struct site *site = site_find(NULL, &err);

    if (site && call_ask(call_request("RGMAService", "getVersion", NULL), 1, &reply, &err) > 0)
        say("R-GMA server %s at %s", reply.cells.items[0], site->url);
    say("Type \"help\" for the commands, or \"help overview\" for a start.");
    reply_free(&reply);
}

/* A first line that is whole runs at once, as in R-GMA 6. After that only a semicolon or an empty
 * line ends the statement. */
static void take_line(const char *line)
{
    bool continued = gatherer.text.size;

    gatherer_add(&gatherer, line);
    if (continued ? !*line && !gatherer.in_quotation : gatherer_is_whole(&gatherer, true))
        gatherer_finish(&gatherer);
    if (interrupt_pending())
        complain("Interrupted");
}

void terminal_run(struct session *session)
{
    char folder[PATH_MAX], path[PATH_MAX + 10] = "";

    gatherer.session = session;
    rl_readline_name = "rgma";
    rl_basic_word_break_characters = " \t\n\"'(),=<>;";
    rl_attempted_completion_function = complete;
    using_history();
    stifle_history(SAVED_LINES);
    if (file_user_folder(folder, "XDG_STATE_HOME", ".local/state", "rgma", &(struct error){0}) == 0)
        snprintf(path, sizeof path, "%s/history", folder);
    read_history(path);
    greet();
    while (!session->leaving) {
        interrupt_clear();

        char *line = readline(gatherer.text.size ? "  ... " : "rgma> ");
        if (line && *line) {
            add_history(line);
            write_history(path);
        }
        if (line) {
            take_line(line);
        } else {
            session->leaving = !interrupt_pending();
            gatherer_discard(&gatherer);
            putchar('\n');
        }
        free(line);
    }
    gatherer_discard(&gatherer);
    text_list_free(&candidates);
    say("Goodbye");
}
