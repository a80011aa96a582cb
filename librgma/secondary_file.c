#include "librgma/secondary_file.h"

#include "common/base/number.h"
#include "common/base/settings.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

struct entry {
    const char *key;
    char *value;
    bool used;
};

typedef ARRAY(struct entry) entry_list;

/* The value of the key that `prefix` and `suffix` make, or NULL. */
static char *take(const entry_list *entries, const char *prefix, const char *suffix)
{
    char *value = NULL;

    for (struct entry *entry = entries->items; entry && entry < entries->items + entries->count;
         entry++) {
        if (!strncasecmp(entry->key, prefix, strlen(prefix)) &&
            !strcasecmp(entry->key + strlen(prefix), suffix)) {
            entry->used = true;
            value = entry->value;
        }
    }
    return value;
}

static int add_table(struct secondary_file *file, const entry_list *entries, const char *name,
                     struct error *err)
{
    const char *common = take(entries, "", "HRP"), *own = take(entries, name, "_HRP");
    const char *predicate = take(entries, name, "_PREDICATE");
    int64_t minutes;

    if (!(own || common) || !number_parse(own ? own : common, 0, INT_MAX / 60, &minutes))
        return error_set(err, "HRP or %s_HRP must be a number of minutes", name);
    return ARRAY_PUSH(file->tables,
                      (struct secondary_table){name, predicate ? predicate : "", (int)minutes * 60})
               ? 0
               : error_no_memory(err);
}

static int interpret(struct secondary_file *file, const entry_list *entries, struct error *err)
{
    const char *type = take(entries, "", "Type");
    char *tables = take(entries, "", "Tables");

    if (!type || !*type || type[strspn(type, "CHLchl")])
        return error_set(err, "Type must be letters from C, H and L");
    file->history = strpbrk(type, "Hh");
    file->latest = strpbrk(type, "Ll");
    if (!(file->store_name = take(entries, "", "LogicalName")) || !*file->store_name)
        return error_set(err, "LogicalName must name the store");
    for (const char *name; (name = strsep(&tables, " \t,"));)
        if (*name && add_table(file, entries, name, err) < 0)
            return -1;
    if (!file->tables.count)
        return error_set(err, "Tables must name a table");
    for (size_t i = 0; i < entries->count; i++)
        if (!entries->items[i].used)
            return error_set(err, "%.200s is not a key, nor that of a table in Tables",
                             entries->items[i].key);
    return 0;
}

int secondary_file_read(struct secondary_file *file, const char *path, struct error *err)
{
    entry_list entries = {0};
    int status = 0;

    if (settings_read(path, &file->text, err) < 0)
        return -1;
    for (char *rest = file->text.data, *line; status == 0 && (line = settings_next_line(&rest));) {
        char *value = settings_split(line);

        if (!value)
            status = error_set(err, "a line is not key = value: %.40s", line);
        else if (!ARRAY_PUSH(entries, (struct entry){line, value, false}))
            status = error_no_memory(err);
    }
    if (status == 0)
        status = interpret(file, &entries, err);
    free(entries.items);
    return status < 0 ? error_prefix(err, "%s", path) : 0;
}

void secondary_file_free(struct secondary_file *file)
{
    buffer_free(&file->text);
    free(file->tables.items);
}
