#include "grid/bank/caps.h"

#include "common/base/array.h"
#include "common/base/settings.h"

#include <math.h>

struct cap {
    struct account *account;
    int64_t amount;
};

typedef ARRAY(struct cap) cap_list;

bool credits_parse(const char *text, int64_t *amount)
{
    char *end;
    double credits = strtod(text, &end);

    if (end == text || *end || text[strspn(text, "0123456789.")] || credits > MAX_CREDITS)
        return false;
    *amount = llround(credits * CREDIT);
    return true;
}

static int read_line(struct accounts *accounts, char *line, cap_list *caps, struct error *err)
{
    char *subject = line + strcspn(line, " \t");
    struct cap cap;

    if (*subject)
        *subject++ = '\0';
    subject += strspn(subject, " \t");

    size_t size = strlen(subject);
    if (size > 1 && strchr("'\"", *subject) && subject[size - 1] == *subject)
        (subject++)[size - 1] = '\0';
    if (!credits_parse(line, &cap.amount) || !strpbrk(subject, "=@"))
        return error_set(err,
                         "the line that starts with \"%.40s\" is not a number of credits and a "
                         "subject, such as: 100 CN=First User,O=Test",
                         line);
    if (!(cap.account = account_obtain(accounts, subject, err)))
        return -1;
    for (size_t i = 0; i < caps->count; i++)
        if (caps->items[i].account == cap.account)
            return error_set(err, "%s has two caps", subject);
    return ARRAY_PUSH(*caps, cap) ? 0 : error_no_memory(err);
}

int caps_read(struct accounts *accounts, const char *path, struct error *err)
{
    struct buffer text = {};
    cap_list caps = {};
    int status = settings_read(path, &text, err);

    for (char *rest = text.data, *line; status == 0 && (line = settings_next_line(&rest));)
        if ((status = read_line(accounts, line, &caps, err)) < 0)
            error_add_context(err, "%s", path);
    if (status == 0) {
        MAP_EACH (struct account, account, &accounts->by_subject)
            account->cap = -1;
        for (size_t i = 0; i < caps.count; i++)
            caps.items[i].account->cap = caps.items[i].amount;
    }
    free(caps.items);
    buffer_free(&text);
    return status;
}
