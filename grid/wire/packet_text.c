#include "grid/wire/packet_text.h"

#include "common/base/number.h"
#include "common/base/text.h"
#include "grid/wire/escape.h"

#include <stdio.h>
#include <strings.h>

static const char *const names[PACKET_PUBLIC_COUNT] = {
    "NEWTASK", "DATA", "BROADCAST", "DONE", "TERMINATE", "BARRIER", "ERROR", "RESTART"};

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t';
}

static void take_word(const char **at, const char *end, char word[24])
{
    size_t size = 0;

    while (*at < end && is_blank(**at))
        ++*at;
    for (; *at < end && !is_blank(**at); ++*at)
        if (size < 23)
            word[size++] = **at ? **at : '?';
    word[size] = '\0';
}

int packet_from_line(struct packet *packet, const char *line, size_t size, struct buffer *room,
                     struct error *err)
{
    const char *end = line + size - (size && line[size - 1] == '\r');
    char words[3][24];
    int64_t computation, task;

    *packet = (struct packet){};
    if (end - line >= 3 && !memcmp(line, BYTE_ORDER_MARK, 3))
        line += 3;
    if (memchr(line, '\r', (size_t)(end - line)))
        return error_set(err, "a line must end with a line feed; write a carriage return as \\x0d");
    for (size_t i = 0; i < 3; i++)
        take_word(&line, end, words[i]);
    if (!*words[0] || *words[0] == '#')
        return 0;
    if (!number_parse(words[0], 0, UINT32_MAX, &computation) ||
        !number_parse(words[1], 0, UINT32_MAX, &task))
        return error_set(err, "a line must start with two numbers: a computation and a task");
    *packet = (struct packet){(uint32_t)computation, .task = (uint32_t)task};
    while (packet->type < PACKET_PUBLIC_COUNT && strcasecmp(words[2], names[packet->type]) != 0)
        packet->type++;
    line += line < end;
    buffer_clear(room);
    if (unescape_append(room, line, (size_t)(end - line), err) < 0)
        return -1;
    packet->payload = buffer_text(room);
    packet->size = (uint32_t)room->size;
    return buffer_check(room, err) < 0 ? -1 : 1;
}

void packet_append_line(struct buffer *out, struct packet packet)
{
    buffer_printf(out, "%u %u %s%s", packet.computation, packet.task, names[packet.type],
                  packet.size ? " " : "");
    escape_append(out, packet.payload, packet.size);
    buffer_append_byte(out, '\n');
}
