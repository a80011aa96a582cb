/* JSON lines: an object on each, whose keys are columns. */
#include "cli/import/importer.h"

#include <jansson.h>

static void take_value(struct importer *importer, size_t column, const json_t *json)
{
    char *spelling = importer->scratch[column];
    struct value number = json_is_real(json) ? value_real(json_real_value(json))
                                             : value_integer(json_integer_value(json));

    if (json_is_string(json))
        importer_set(importer, column, json_string_value(json));
    else if (json_is_number(json) && importer->columns.items[column]->type != VALUE_TEXT)
        importer_set(importer, column, value_spell(number, spelling));
    else if (!json_is_null(json))
        importer_refuse(importer, importer->columns.items[column]->name,
                        json_is_number(json) ? "it holds text, which needs quotes"
                                             : "it cannot hold a boolean, a list or an object");
}

static void take_object(struct importer *importer, json_t *object)
{
    const char *key;
    json_t *json;

    json_object_foreach (object, key, json) {
        int index = table_find_column(&importer->table, key);

        if (index < 0 || (size_t)index >= importer->columns.count)
            importer_refuse(importer, key,
                            index < 0 ? "the table has no such column" : "the server fills it in");
        else if (importer->row[index].type)
            importer_refuse(importer, key, "it is given twice");
        else
            take_value(importer, (size_t)index, json);
    }
}

static int take_line(struct importer *importer, const char *line, size_t size, struct error *err)
{
    json_error_t fault;

    if (strspn(line, " \t\r\n") == size)
        return 0;

    json_t *object = json_loadb(line, size, JSON_REJECT_DUPLICATES, &fault);
    if (json_is_object(object))
        take_object(importer, object);
    else
        importer_refuse(importer, NULL, object ? "it is not one JSON object" : fault.text);

    int status = importer_end_record(importer, err);
    json_decref(object);
    return status;
}

int import_json(struct importer *importer, FILE *file, const char *first, struct error *err)
{
    const struct table *table = &importer->table;
    char *line = NULL;
    size_t capacity = 0;
    int status = 0;

    if (first[strspn(first, " \t")] == '[')
        return error_set(
            err, "%s is a JSON list; it must have one object a line, as \"jq -c '.[]'\" gives",
            importer->path);
    for (size_t i = 0; status == 0 && i < table->columns.count - METADATA_COUNT; i++)
        status = importer_add_column(importer, table->columns.items[i].name, err);
    if (status == 0)
        status = take_line(importer, first, strlen(first), err);
    for (ssize_t size; status == 0 && (size = getline(&line, &capacity, file)) >= 0;) {
        importer->line++;
        status = take_line(importer, line, (size_t)size, err);
    }
    free(line);
    return status;
}
