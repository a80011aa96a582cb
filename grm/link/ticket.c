#include "grm/link/ticket.h"

#include "common/base/number.h"

#include <curl/curl.h>
#include <stdio.h>
#include <string.h>

enum field_type { TEXT, TEXTS, NUMBER };

#define FIELD(name, type) {#name, type, offsetof(struct ticket, name)}

static const struct field {
    const char *name;
    enum field_type type;
    size_t offset;
} fields[] = {
    FIELD(job, TEXT),          FIELD(urls, TEXTS),     FIELD(token, TEXT),
    FIELD(pin, TEXT),          FIELD(ca_folder, TEXT), FIELD(spool, TEXT),
    FIELD(included, TEXTS),    FIELD(excluded, TEXTS), FIELD(run, NUMBER),
    FIELD(epoch, NUMBER),      FIELD(period, NUMBER),  FIELD(delivery, NUMBER),
    FIELD(is_private, NUMBER), FIELD(is_home, NUMBER),
};

/* Launchers mishandle quotes, commas and line ends, so none is left. */
static void put(struct buffer *out, const char *name, const char *value)
{
    char *escaped = value ? curl_easy_escape(NULL, value, 0) : NULL;

    if (escaped)
        buffer_printf(out, "%s:%s/", name, escaped);
    out->failed |= value && !escaped;
    curl_free(escaped);
}

void ticket_write(const struct ticket *ticket, struct buffer *out)
{
    for (const struct field *field = fields; field < fields + COUNT_OF(fields); field++) {
        const void *value = (const char *)ticket + field->offset;
        const text_list *list = value;

        if (field->type == NUMBER)
            buffer_printf(out, "%s:%lld/", field->name, (long long)*(const int64_t *)value);
        else if (field->type == TEXT)
            put(out, field->name, *(const char *const *)value);
        else
            for (size_t i = 0; i < list->count; i++)
                put(out, field->name, list->items[i]);
    }
}

static bool take(struct ticket *ticket, const struct field *field, char *text)
{
    void *value = (char *)ticket + field->offset;
    char *plain = curl_easy_unescape(NULL, text, 0, NULL);

    if (!plain)
        return false;
    memcpy(text, plain, strlen(plain) + 1);
    curl_free(plain);
    if (field->type == NUMBER)
        return number_parse(text, INT64_MIN, INT64_MAX, value);
    if (field->type == TEXTS)
        return ARRAY_PUSH(*(text_list *)value, text);
    *(const char **)value = text;
    return true;
}

int ticket_read(struct ticket *ticket, char *text, struct error *err)
{
    bool sound = true;

    for (char *value; (value = strsep(&text, "/")) && *value;) {
        const char *name = strsep(&value, ":");

        for (size_t i = 0; value && i < COUNT_OF(fields); i++)
            sound &= strcmp(fields[i].name, name) != 0 || take(ticket, &fields[i], value);
    }
    return sound && ticket->job && ticket->period > 0
               ? 0
               : error_set(err, "the job's ticket is damaged");
}

const struct site *ticket_site(const struct ticket *ticket, size_t url, struct error *err)
{
    if (!ticket->token && !ticket->is_private)
        return site_find(ticket->urls.items[url], err);
    return site_make((struct site){ticket->urls.items[url], .ca_folder = ticket->ca_folder,
                                   .token = ticket->token, .pin = ticket->pin},
                     err);
}
