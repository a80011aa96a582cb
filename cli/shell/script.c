#include "cli/shell/script.h"

#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shell/statement.h"
#include "common/base/text.h"

enum { MAX_DEPTH = 16 };

static void take_line(struct gatherer *gatherer, char *line, bool echo)
{
    struct token first = token_at(line);

    if (gatherer_is_whole(gatherer, false) && (*first.text == '#' || command_starts_with(first)))
        gatherer_finish(gatherer);
    if (echo && !gatherer->session->leaving)
        say_title(gatherer->session, "%s", text_after_mark(line));
    gatherer_add(gatherer, line);
}

int script_run(struct session *session, FILE *file, const char *name, bool echo, struct error *err)
{
    struct gatherer gatherer = {.session = session};
    char *line = NULL;
    size_t capacity = 0;
    int status = 0;

    for (ssize_t size; status == 0 && !session->leaving && !interrupt_pending() &&
                       (size = getline(&line, &capacity, file)) >= 0;) {
        if (strlen(line) < (size_t)size)
            status = error_set(err, "%s has zero bytes, as UTF-16 does; save it as UTF-8", name);
        size -= line[size - 1] == '\n';
        size -= size && line[size - 1] == '\r';
        line[size] = '\0';
        for (char *rest = line, *piece; status == 0 && (piece = strsep(&rest, "\r"));)
            take_line(&gatherer, piece, echo);
    }
    if (status == 0 && ferror(file))
        status = error_system(err, "cannot read %s", name);
    if (status == 0)
        gatherer_finish(&gatherer);
    gatherer_discard(&gatherer);
    free(line);
    if (status == 0)
        *err->message = '\0';
    return gatherer.failed ? -1 : status;
}

int script_run_file(struct session *session, const char *path, struct error *err)
{
    if (session->script_depth == MAX_DEPTH)
        return error_set(err, "scripts read each other more than %d deep", MAX_DEPTH);

    FILE *file = fopen(path, "re");
    if (!file)
        return error_set(err, "cannot read %s: %s", path, strerror(errno));
    session->script_depth++;

    int status = script_run(session, file, path, true, err);
    session->script_depth--;
    fclose(file);
    return status;
}
