#include "common/base/settings.h"

#include "common/base/file.h"
#include "common/base/text.h"

#include <string.h>

#define BLANKS " \t"

int settings_read(const char *path, struct buffer *text, struct error *err)
{
    if (file_read_all(path, text, err) < 0)
        return -1;
    if (strlen(text->data) < text->size)
        return error_set(err, "%s has zero bytes, as UTF-16 does; save it as UTF-8", path);
    if (!strncmp(text->data, BYTE_ORDER_MARK, 3))
        memset(text->data, ' ', 3);
    return 0;
}

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (char *end = text + strlen(text); end > text && strchr(BLANKS, end[-1]);)
        *--end = '\0';
    return text;
}

char *settings_next_line(char **rest)
{
    for (char *line; (line = strsep(rest, "\r\n"));)
        if (*(line = trim(line)) && *line != '#' && *line != '!')
            return line;
    return NULL;
}

char *settings_split(char *line)
{
    char *value = strpbrk(line, "=:");

    if (!value)
        return NULL;
    *value++ = '\0';
    trim(line);
    for (char *mark = value; (mark = strchr(mark, '#')); mark++)
        if (mark > value && strchr(BLANKS, mark[-1]))
            *mark-- = '\0';
    value = trim(value);

    size_t size = strlen(value);
    if (size < 2 || !strchr("\"'", *value) || value[size - 1] != *value)
        return value;
    value[size - 1] = '\0';
    return value + 1;
}
