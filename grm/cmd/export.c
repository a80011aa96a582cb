#include "grm/export/export.h"
#include "common/base/log.h"
#include "grm/cmd/command.h"

#include <ftw.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static bool are_one_file(const char *a, const char *b)
{
    struct stat first, second;

    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

int export_safely(export_writer *write, struct trace *trace, const char *path, struct error *err)
{
    char draft[PATH_MAX];
    struct stat about;
    size_t size = strlen(path);

    while (size > 1 && path[size - 1] == '/')
        size--;
    if (are_one_file(path, trace->path))
        return error_set(err, "cannot write %s: it is the trace itself", path);
    if (stat(path, &about) == 0 && (write == export_otf2 || !S_ISREG(about.st_mode)))
        return error_set(err, "cannot write %s: %s", path,
                         write == export_otf2 ? "it exists already" : "it is not a regular file");
    snprintf(draft, sizeof draft, "%.*s.%d.part", (int)size, path, getpid());
    umask(077);

    int status = write(trace, draft, err);
    if (status == 0 && rename(draft, path) < 0)
        status = error_system(err, "cannot write");
    if (status < 0)
        nftw(draft, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status < 0 ? error_prefix(err, "%s", path) : 0;
}

static int run(const struct options *options)
{
    static const struct {
        const char *name;
        export_writer *write;
    } formats[] = {{"otf2", export_otf2},
                   {"chrome", export_chrome},
                   {"svg", export_svg},
                   {"sqlite", export_sqlite}};
    struct error err;

    for (size_t i = 0; options->output && options->format_name && i < COUNT_OF(formats); i++) {
        if (strcasecmp(options->format_name, formats[i].name) != 0)
            continue;

        struct trace *trace = trace_open(options->operands[0], log_warning, &err);
        int status = trace ? export_safely(formats[i].write, trace, options->output, &err) : -1;
        trace_close(trace);
        return command_finish(status, &err);
    }
    log_line("a format and an output must be named; usage: grm export %s", export_command.synopsis);
    return EXIT_USAGE;
}

const struct command export_command = {
    "export",
    "--format otf2|chrome|svg|sqlite -o OUT FILE",
    "Write a trace for another tool.\n\n"
    "  otf2     a new folder OUT, with traces.otf2: for Vampir, Scalasca and ViTE\n"
    "  chrome   JSON with flows, for Perfetto\n"
    "  svg      a picture of the whole run\n"
    "  sqlite   a database with every table\n",
    "fo",
    1,
    run,
};
