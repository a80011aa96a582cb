#include "cli/explain.h"

#include "cli/names.h"
#include "cli/output.h"
#include "common/base/number.h"
#include "common/base/text.h"

#include <ctype.h>

enum { SHOWN_AROUND = 70 };

/* Counts the letters that are added, lost, wrong, or swapped with a neighbour. */
static size_t distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    unsigned char cost[TABLE_MAX_NAME + 1][TABLE_MAX_NAME + 1];

    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            int least = (int)(i + j);

            if (i && j)
                least = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                            cost[i - 1][j - 1] + (tolower(a[i - 1]) != tolower(b[j - 1])));
            if (i > 1 && j > 1 && tolower(a[i - 1]) == tolower(b[j - 2]) &&
                tolower(a[i - 2]) == tolower(b[j - 1]))
                least = MIN(least, cost[i - 2][j - 2] + 1);
            cost[i][j] = (unsigned char)least;
        }
    }
    return cost[a_size][b_size];
}

void nearest_consider(struct nearest *nearest, const char *name, size_t size)
{
    if (nearest->size > TABLE_MAX_NAME || size > TABLE_MAX_NAME)
        return;

    size_t apart = distance(nearest->typed, nearest->size, name, size);
    if (apart && apart <= (nearest->size + 1) / 3 &&
        (!*nearest->name || apart < nearest->distance)) {
        nearest->distance = apart;
        *(char *)mempcpy(nearest->name, name, size) = '\0';
    }
}

static void suggest(const struct session *session, const char *text, const char *message)
{
    const char *table = strstr(message, "no such table: "),
               *column = strstr(message, "no such column: ");
    char vdb[TABLE_MAX_NAME + 1], name[TABLE_MAX_NAME + 1];
    text_list names = {0};

    if (!table && !column)
        return;

    struct token token = token_at(strchr(table ? table : column, ':') + 1);
    if (!token_accept_table(&token, vdb, name))
        return;
    if (table)
        names_of_tables(*vdb ? vdb : session->vdb, &names);
    else
        names_of_columns(session, text, &names);

    struct nearest nearest = {name, strlen(name), .name = ""};
    for (size_t i = 0; i < names.count; i++)
        nearest_consider(&nearest, names.items[i], strlen(names.items[i]));
    if (*nearest.name)
        complain("Did you mean %s?", nearest.name);
    text_list_free(&names);
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

/* Shows the line that holds the place, with a mark under it. */
static void point_at(const char *text, long character)
{
    const char *place = text, *start, *end;
    struct buffer line = {0}, shown = {0};

    while (*place && (continues_character(*place) || --character > 0))
        place++;
    for (start = place; start > text && start[-1] != '\n' &&
                        (place - start < SHOWN_AROUND || continues_character(*start));)
        start--;
    for (end = place;
         *end && *end != '\n' && (end - place < SHOWN_AROUND || continues_character(*end));)
        end++;
    for (const char *at = start; at < end; at++)
        buffer_append_byte(&line, *at == '\t' ? ' ' : *at);
    complain("  %s", buffer_text(&line));
    line.size = MIN(line.size, (size_t)(place - start));
    complain("  %*s^", (int)text_append_printable(&shown, buffer_text(&line)), "");
    buffer_free(&line);
    buffer_free(&shown);
}

void explain_failure(const struct session *session, const char *text, struct error *err)
{
    if (text)
        sql_locate(text, err);

    char *place = text ? strstr(err->message, PLACE) : NULL;
    if (place)
        *place = '\0';
    complain("%s: %s", err->kind == ERROR_PERMANENT ? "Error" : "Temporary problem", err->message);
    if (place)
        point_at(text, strtol(place + strlen(PLACE), NULL, 10));
    if (text)
        suggest(session, text, err->message);
}
