#include "grm/monitor/points.h"

#include <fnmatch.h>

/* Publishes where the file is. Returns the name for its sites: `file`, unless another has that. */
static const char *name_file(struct points *points, const char *file, const char *path)
{
    char *known = map_obtain(&points->paths, file, strlen(file), strlen(path) + 1);

    if (!known || *known)
        return known && (!strcmp(known, path) || file == path) ? file
               : known                                         ? name_file(points, path, path)
                                                               : path;
    memcpy(known, path, strlen(path) + 1);
    output_add_row(points->output, TABLE_Source,
                   (struct value[Source_COLUMNS]){[Source_File] = value_text(file),
                                                  [Source_Path] = value_text(path)});
    return file;
}

static void append_offset(struct buffer *out, struct code_address code)
{
    buffer_printf(out, "%s+0x%llx", basename(code.module), (unsigned long long)code.address);
}

static void append_site(struct points *points, struct point_definition definition,
                        struct code_place *place, struct buffer *site)
{
    const char *path = buffer_text(&place->path);

    if (definition.kind == DEFINITION_MACRO) {
        if (*definition.file)
            buffer_printf(site, "%s:%u",
                          strcmp(basename(path), basename(definition.file))
                              ? definition.file
                              : name_file(points, definition.file, path),
                          definition.line);
    } else if (*path && place->line) {
        buffer_printf(site, "%s:%d", name_file(points, path + place->file_start, path),
                      place->line);
    } else if (definition.kind == DEFINITION_FUNCTION) {
        buffer_append_text(site, basename(definition.code.module));
    } else if (place->function.size) {
        buffer_append_text(site, buffer_text(&place->function));
    } else if (*definition.code.module) {
        append_offset(site, definition.code);
    }
}

static void drop(struct output *output, struct point *point, const char *reason, int64_t now)
{
    point->treatment = POINT_DROPPED;
    output_add_row(output, TABLE_Dropped,
                   (struct value[Dropped_COLUMNS]){[Dropped_Name] = value_text(point->name),
                                                   [Dropped_Site] = value_text(point->site),
                                                   [Dropped_Reason] = value_text(reason),
                                                   [Dropped_TimeNs] = value_integer(now)});
}

void point_review(struct output *output, struct point *point, int64_t now)
{
    if (point->time_spent < (int64_t)FREQUENT_CALLS * SHORT_CALL_NS)
        drop(output, point, "short and frequent", now);
    point->calls = point->time_spent = 0;
}

/* A C++ function also matches by its name without the parameters. */
static bool matches(const text_list *patterns, const char *name)
{
    char *bare = strndup(name, strcspn(name, "("));
    bool found = false;

    for (size_t i = 0; !found && i < patterns->count; i++)
        found = fnmatch(patterns->items[i], name, 0) == 0 ||
                (bare && fnmatch(patterns->items[i], bare, 0) == 0);
    free(bare);
    return found;
}

static void choose_treatment(struct points *points, struct point *point, int64_t now)
{
    if (!point->name || point->treatment != POINT_KEPT ||
        matches(&points->ticket->included, point->name))
        return;
    if (matches(&points->ticket->excluded, point->name))
        drop(points->output, point, "excluded", now);
    else
        point->treatment = POINT_WATCHED;
}

struct point *points_define(struct points *points, struct point_definition definition, int64_t now)
{
    bool is_function = definition.kind == DEFINITION_FUNCTION;
    struct code_place place = {0};
    struct buffer site = {0};

    definition.code.address -= !is_function; /* a call ends just before it returns */
    symbols_find(&points->symbols, definition.code, &place);
    if (is_function && !place.function.size)
        append_offset(&place.function, definition.code);
    append_site(points, definition, &place, &site);

    struct point *point =
        output_point(points->output, is_function ? buffer_text(&place.function) : definition.name,
                     site.size ? buffer_text(&site) : NULL);
    if (is_function)
        choose_treatment(points, point, now);
    if (site.failed || place.function.failed || place.path.failed)
        output_fail_for_memory(points->output);
    code_place_free(&place);
    buffer_free(&site);
    return point;
}
