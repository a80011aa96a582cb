#include "grid/wire/fields.h"

#include <endian.h>

void field_append(struct buffer *out, struct rgmagrid_field field)
{
    uint64_t word = (uint64_t)field.integer;

    buffer_append_byte(out, field.type);
    if (field.type == RGMAGRID_REAL)
        memcpy(&word, &(double){field.real + 0.0}, sizeof word); /* which has one zero */
    if (field.type == RGMAGRID_INTEGER || field.type == RGMAGRID_REAL) {
        buffer_append(out, &(uint64_t){htole64(word)}, sizeof word);
    } else if (field.type == RGMAGRID_TEXT || field.type == RGMAGRID_BYTES) {
        buffer_append(out, &(uint32_t){htole32((uint32_t)field.size)}, sizeof(uint32_t));
        buffer_append(out, field.data, field.size);
        buffer_append_byte(out, 0);
    }
}

static const char *take(struct fields *fields, size_t size)
{
    const char *start = fields->at;

    if (!size || size > fields->size)
        return NULL;
    *fields = (struct fields){start + size, fields->size - size};
    return start;
}

static bool take_number(struct fields *fields, struct rgmagrid_field *field)
{
    const char *bytes = take(fields, sizeof(uint64_t));
    uint64_t word;

    if (!bytes)
        return false;
    memcpy(&word, bytes, sizeof word);
    memcpy(field->type == RGMAGRID_REAL ? (void *)&field->real : &field->integer,
           &(uint64_t){le64toh(word)}, sizeof word);
    return true;
}

static bool take_string(struct fields *fields, struct rgmagrid_field *field)
{
    const char *bytes = take(fields, sizeof(uint32_t));
    uint32_t size;

    if (!bytes)
        return false;
    memcpy(&size, bytes, sizeof size);
    field->size = le32toh(size);
    return (field->data = take(fields, field->size + 1)) && !field->data[field->size] &&
           (field->type == RGMAGRID_BYTES || strlen(field->data) == field->size);
}

bool field_next(struct fields *fields, struct rgmagrid_field *field)
{
    const char *letter = take(fields, 1);

    if (!letter || !*letter || !strchr("irtbIRTB?", *letter))
        return false;
    *field = rgmagrid_any((enum rgmagrid_type)letter[0]);
    return strchr("ir", *letter)   ? take_number(fields, field)
           : strchr("tb", *letter) ? take_string(fields, field)
                                   : true;
}

void fields_append_list(struct buffer *out, const char *letters, va_list values)
{
    for (; *letters; letters++) {
        if (*letters == RGMAGRID_INTEGER) {
            field_append(out, rgmagrid_integer(va_arg(values, int64_t)));
        } else if (*letters == RGMAGRID_TEXT) {
            field_append(out, rgmagrid_text(va_arg(values, const char *)));
        } else {
            struct fields bytes = va_arg(values, struct fields);

            field_append(out, rgmagrid_bytes(bytes.at, bytes.size));
        }
    }
}

void fields_append(struct buffer *out, const char *letters, ...)
{
    va_list values;

    va_start(values, letters);
    fields_append_list(out, letters, values);
    va_end(values);
}

bool fields_read(struct fields *fields, const char *letters, ...)
{
    struct rgmagrid_field field;
    va_list places;

    va_start(places, letters);
    for (; *letters && field_next(fields, &field) && (char)field.type == *letters; letters++) {
        if (*letters == RGMAGRID_INTEGER)
            *va_arg(places, int64_t *) = field.integer;
        else if (*letters == RGMAGRID_TEXT)
            *va_arg(places, const char **) = field.data;
        else
            *va_arg(places, struct fields *) = (struct fields){field.data, field.size};
    }
    va_end(places);
    return !*letters;
}
