#include "grm/prove/source.h"

#include "common/format/json.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum { LINES_AROUND = 6, MAX_SOURCE_SIZE = 64 << 20 };

#define SOURCE_FILES \
    "*.@(c|h|cc|hh|cpp|hpp|cxx|hxx|c++|tcc|ipp|inl|cu|cuh|hip|f|for|ftn|fpp|f77|f90|f95|f03|f08|" \
    "pyx|rs)"

static int find_path(struct trace *trace, const char *file, size_t size, char path[PATH_MAX],
                     struct error *err)
{
    for (size_t i = 0; i < trace->places[TABLE_Source].count; i++) {
        if (trace_load(trace, TABLE_Source, i, err) < 0)
            return -1;
        for (size_t row = 0; row < trace->batch.rows; row++) {
            struct value name = batch_value(&trace->batch, Source_File, row),
                         given = batch_value(&trace->batch, Source_Path, row);

            if (!name.type || !given.type || strlen(name.text) != size ||
                strncmp(name.text, file, size) != 0)
                continue;
            if (!realpath(given.text, path))
                return error_system(err, "cannot read %s", given.text);
            return fnmatch(SOURCE_FILES, path, FNM_EXTMATCH | FNM_CASEFOLD)
                       ? error_set(err, "%s is not a source file", given.text)
                       : 0;
        }
    }
    return error_set(err, "the program had no debug information for this place; build it with -g");
}

static json_t *read_lines(FILE *file, int64_t first, int64_t last)
{
    json_t *lines = json_array();
    char *line = NULL;
    size_t capacity = 0;

    for (int64_t number = 1; number <= last && getline(&line, &capacity, file) >= 0; number++) {
        line[strcspn(line, "\r\n")] = '\0';
        if (number >= first)
            json_array_append_new(lines, json_from_text(line));
    }
    free(line);
    return lines;
}

int source_write(struct trace *trace, const char *site, struct buffer *out, struct error *err)
{
    const struct latest_row *job = map_first(&trace->latest[TABLE_Job].rows);
    const char *colon = strrchr(site, ':');
    char path[PATH_MAX];
    struct stat about;
    int64_t line = 0;

    if (colon && !number_parse(colon + 1, 1, INT_MAX, &line))
        colon = NULL;
    if (find_path(trace, site, colon ? (size_t)(colon - site) : SIZE_MAX, path, err) < 0)
        return -1;
    if (stat(path, &about) < 0 || !S_ISREG(about.st_mode) || about.st_size > MAX_SOURCE_SIZE)
        return error_set(err, "%s is not a source file", path);

    FILE *file = fopen(path, "re");
    int64_t first = MAX(line - LINES_AROUND, 1);
    if (!file)
        return error_system(err, "cannot read %s", path);
    json_append(out,
                json_pack("{so sI sI so sb}", "path", json_from_text(path), "first",
                          (json_int_t)first, "line", (json_int_t)line, "lines",
                          read_lines(file, first, line + LINES_AROUND), "changed",
                          job && about.st_mtim.tv_sec * SECOND + about.st_mtim.tv_nsec >
                                     integer_or_none(job->values[Job_StartNs])),
                0);
    fclose(file);
    return 0;
}
