#include "grid/space/parts.h"

static void add_part(void *parts, const struct value *row)
{
    fields_append(parts, "iii", row[0].integer, row[1].integer, row[2].integer);
}

int parts_locate(const struct member *member, const char *owner, const char *name,
                 struct buffer *parts, struct error *err)
{
    return member_ask(member, true, add_part, parts, err,
                      "SELECT Part, Address, length(Name) FROM grid.Space WHERE Owner = ? AND "
                      "instr(? || '/', Name || '/') = 1 ORDER BY 3 DESC, 1",
                      owner ? owner : member->subject, name) < 0
               ? -1
               : buffer_check(parts, err);
}
