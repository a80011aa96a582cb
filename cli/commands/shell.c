/* Commands about the shell itself. */
#include "cli/commands/commands.h"
#include "cli/duration.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shell/script.h"
#include "common/base/clock.h"

#include <poll.h>

int run_read(struct invocation *call)
{
    struct buffer path = {0};
    int status = script_run_file(call->session, invocation_rest(call, &path), &call->err);

    buffer_free(&path);
    return status;
}

int run_sleep(struct invocation *call)
{
    int seconds = 0;

    if (duration_read(&call->rest, &seconds, &call->err) < 0 || invocation_end(call) < 0)
        return -1;
    for (int64_t end = clock_monotonic() + seconds * SECOND;
         clock_monotonic() < end && !interrupt_pending();)
        poll(NULL, 0, 20);
    return 0;
}

int run_exit(struct invocation *call)
{
    call->session->leaving = invocation_end(call) == 0;
    return call->session->leaving ? 0 : -1;
}

int run_show_history(struct invocation *call)
{
    struct buffer lines = {0};

    for (size_t i = 0; i < call->session->history.count; i++)
        buffer_printf(&lines, "%s%s", i ? "\n" : "", call->session->history.items[i]);
    for (char *rest = (char *)buffer_text(&lines), *line;
         lines.size && (line = strsep(&rest, "\n"));)
        say("%s", line);
    buffer_free(&lines);
    return invocation_end(call);
}

/* It leaves itself out, or reading the file would overwrite it. */
int run_write_history(struct invocation *call)
{
    const text_list *history = &call->session->history;
    struct buffer path = {0};
    FILE *file = fopen(invocation_rest(call, &path), "we");

    for (size_t i = 0; file && i + !call->session->script_depth < history->count; i++)
        fprintf(file, "%s\n", history->items[i]);

    int status =
        !file || fclose(file) ? error_system(&call->err, "cannot write %s", buffer_text(&path)) : 0;
    buffer_free(&path);
    return status;
}

int run_clear_history(struct invocation *call)
{
    text_list_free(&call->session->history);
    return invocation_end(call);
}
