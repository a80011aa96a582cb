#include "cli/commands/commands.h"
#include "cli/import/importer.h"
#include "cli/output.h"
#include "cli/producers.h"
#include "librgma/definition.h"

#include <unistd.h>

static int report(const struct importer *self, int status, struct invocation *call)
{
    if (self->shows_progress)
        fputs("\r\033[K", stderr);
    if (status < 0 && self->stored)
        complain("Stored %zu rows, from the lines up to %zu, and none after those.", self->stored,
                 self->last_stored_line);
    else if (self->refused && status == 0)
        complain("Stored %zu rows, and left out the %zu above.", self->stored, self->refused);
    else
        complain("Stored %zu rows.", self->stored);
    if (status < 0 && call->err.kind != ERROR_PERMANENT && self->publisher->queue.count)
        complain("The server did not say whether it stored the next %zu.",
                 self->publisher->queue.items[0]->rows);
    if (status == 0)
        *call->err.message = '\0';
    return self->refused ? -1 : status;
}

static int import(struct invocation *call, const char *path, FILE *file, const char *table)
{
    static struct value row[TABLE_MAX_COLUMNS + METADATA_COUNT];
    static char scratch[COUNT_OF(row)][VALUE_SPELLING_SIZE];
    struct producer_plan *plan = &call->session->primary;
    struct importer self = {path, .row = memset(row, 0, sizeof row), .scratch = scratch,
                            .shows_progress = isatty(STDERR_FILENO)};
    int status = -1;

    if (definition_fetch(NULL, table, &self.table, NULL, &call->err) == 0 &&
        (self.outlet = plan_outlet(plan, table, &call->err))) {
        self.publisher = plan->publisher;
        status = report(&self, importer_read(&self, file, &call->err), call);
        builder_free(&self.outlet->builder);
        publisher_discard(self.publisher);
    }
    table_free(&self.table);
    free((void *)self.columns.items);
    return status;
}

int run_import(struct invocation *call)
{
    const char *start = call->text + strlen("import"), *into = NULL;
    struct buffer name = {0};
    struct table_name table;

    for (const char *at = start; (at = strcasestr(at, " into ")); at++)
        into = at;
    if (!into || into == start)
        return error_set(&call->err, "expected import FILE into TABLE");
    call->rest = token_at(into + strlen(" into "));
    if (invocation_table(call, &table) < 0 || invocation_end(call) < 0)
        return -1;

    const char *path = command_argument(start, into, &name);
    bool is_piped = !strcmp(path, "-");
    FILE *file = is_piped ? stdin : fopen(path, "re");
    int status = file ? import(call, is_piped ? "standard input" : path, file, table.full)
                      : error_set(&call->err, "cannot read %s: %s", path, strerror(errno));
    if (file && !is_piped)
        fclose(file);
    buffer_free(&name);
    return status;
}
