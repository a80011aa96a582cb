#include "grid/space/tuple.h"

#include "common/base/array.h"
#include "common/base/number.h"
#include "common/base/text.h"
#include "common/table/value.h"
#include "grid/wire/escape.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <xxhash.h>

#define DIGITS "0123456789"
#define TEXT_MARK "text:"
#define BYTES_MARK "hex:"

static const struct {
    const char *word;
    enum rgmagrid_type type;
} wildcards[] = {{"?", RGMAGRID_ANY},
                 {"?integer", RGMAGRID_ANY_INTEGER},
                 {"?real", RGMAGRID_ANY_REAL},
                 {"?text", RGMAGRID_ANY_TEXT},
                 {"?bytes", RGMAGRID_ANY_BYTES}};

void space_request_append(struct buffer *out, const struct space_request *request)
{
    fields_append(out, "iiiiiib", request->client, request->number, request->tuple, request->secret,
                  request->wait_ms, request->lease_ms, request->fields);
}

int space_request_read(struct packet packet, struct space_request *request, struct error *err)
{
    struct fields fields = fields_of(packet);
    bool finds = packet.type == PACKET_READ || packet.type == PACKET_TAKE;
    bool leases = packet.type == PACKET_TAKE || packet.type == PACKET_RENEW;

    if (packet.type < PACKET_PUT || packet.type > PACKET_RENEW ||
        !fields_read(&fields, "iiiiiib", &request->client, &request->number, &request->tuple,
                     &request->secret, &request->wait_ms, &request->lease_ms, &request->fields) ||
        request->wait_ms < 0 || request->wait_ms > INT32_MAX)
        return error_set(err, "the request is malformed");
    if (leases && (request->lease_ms < 1 || request->lease_ms > INT32_MAX) &&
        (request->lease_ms != RGMAGRID_FOR_EVER || packet.type == PACKET_RENEW))
        return error_set(err, "a lease lasts from 1 ms to 24 days");
    if (!finds && packet.type != PACKET_PUT && !request->fields.size)
        return 0;
    return MIN(tuple_check(request->fields, finds, err), 0);
}

int space_check_name(const char *name, struct error *err)
{
    bool is_good = *name && *name != '/' && *name != '.' && strlen(name) <= SPACE_MAX_NAME;

    for (const char *at = name; is_good && *at; at++)
        is_good = *at == '/' ? at[1] && at[1] != '/' && at[1] != '.'
                             : (*at > 0 && isalnum(*at)) || strchr("_-.", *at);
    return is_good ? 0
                   : error_set(err,
                               "\"%.80s\" cannot name a space: use at most %d letters, digits and "
                               "_-. with / between nested names",
                               name, SPACE_MAX_NAME);
}

bool space_holds(const char *space, const char *name)
{
    size_t size = strlen(space);

    return !strncmp(space, name, size) && (!name[size] || name[size] == '/');
}

static bool is_wildcard(struct rgmagrid_field field)
{
    return field.type < 'a';
}

int tuple_check(struct fields tuple, bool is_template, struct error *err)
{
    struct rgmagrid_field field;
    int count = 0;

    if (tuple.size > TUPLE_MAX_SIZE)
        return error_set(err, "a tuple has at most %zu MB", TUPLE_MAX_SIZE / MIB);
    for (; tuple.size; count++) {
        if (!field_next(&tuple, &field))
            return error_set(err, "field %d is malformed", count + 1);
        if (is_wildcard(field) && !is_template)
            return error_set(err, "field %d is a wildcard, which only a template may have",
                             count + 1);
        if (field.type == RGMAGRID_REAL && !isfinite(field.real))
            return error_set(err, "field %d is not a finite number", count + 1);
    }
    return count && count <= RGMAGRID_MAX_FIELDS
               ? count
               : error_set(err, "a tuple has from 1 to %d fields", RGMAGRID_MAX_FIELDS);
}

bool tuple_matches(struct fields pattern, struct fields tuple)
{
    for (struct rgmagrid_field wanted, field; pattern.size || tuple.size;) {
        struct fields was_pattern = pattern, was_tuple = tuple;

        if (!field_next(&pattern, &wanted) || !field_next(&tuple, &field))
            return false;

        size_t size = was_pattern.size - pattern.size;
        if (is_wildcard(wanted) ? wanted.type != RGMAGRID_ANY && (wanted.type | 0x20) != field.type
                                : size != was_tuple.size - tuple.size ||
                                      memcmp(was_pattern.at, was_tuple.at, size) != 0)
            return false;
    }
    return true;
}

int64_t tuple_key(const char *space, struct fields tuple, int depth)
{
    struct fields rest = tuple;
    struct rgmagrid_field field;
    size_t size = 0;
    int count = 0;

    while (field_next(&rest, &field)) {
        if (++count <= depth && is_wildcard(field))
            return 0;
        if (count <= depth)
            size = tuple.size - rest.size;
    }
    return (int64_t)(XXH64(tuple.at, size, XXH64(space, strlen(space), (uint64_t)count)) | 1);
}

/* Only the usual spelling of an integer is one, so that 007 stays as it is. */
static bool read_number(const char *word, struct rgmagrid_field *field)
{
    const char *digits = word + (*word == '-');
    char again[24], *end;

    *field = rgmagrid_integer(strtoll(word, NULL, 10));
    snprintf(again, sizeof again, "%" PRId64, field->integer);
    if (!strcmp(word, again))
        return true;
    *field = rgmagrid_real(strtod(word, &end));
    return !*end && isdigit((unsigned char)*digits) && !word[strspn(word, DIGITS "+-.eE")] &&
           digits[strspn(digits, DIGITS)] && isfinite(field->real);
}

static int read_hex(struct buffer *bytes, const char *digits, struct error *err)
{
    for (; isxdigit((unsigned char)digits[0]) && isxdigit((unsigned char)digits[1]); digits += 2)
        buffer_append_byte(bytes, (int)strtol((char[]){digits[0], digits[1], 0}, NULL, 16));
    return *digits ? error_set(err, BYTES_MARK " takes pairs of hexadecimal digits") : 0;
}

static bool starts(const char *word, const char *mark)
{
    return !strncmp(word, mark, strlen(mark));
}

int tuple_append_word(struct buffer *out, const char *word, struct error *err)
{
    struct rgmagrid_field field;
    struct buffer bytes = {};
    int status = 0;

    if (starts(word, TEXT_MARK) || starts(word, BYTES_MARK)) {
        const char *rest = strchr(word, ':') + 1;

        status = *word == 't' ? unescape_append(&bytes, rest, strlen(rest), err)
                              : read_hex(&bytes, rest, err);
        field = rgmagrid_bytes(bytes.data, bytes.size);
        field.type = *word == 't' ? RGMAGRID_TEXT : RGMAGRID_BYTES;
    } else if (*word == '?') {
        size_t i = 0;

        while (i < COUNT_OF(wildcards) && strcmp(word, wildcards[i].word) != 0)
            i++;
        if (i == COUNT_OF(wildcards))
            return error_set(err,
                             "%.80s is not ?, ?integer, ?real, ?text or ?bytes; for text, "
                             "put " TEXT_MARK " before it",
                             word);
        field = rgmagrid_any(wildcards[i].type);
    } else if (!read_number(word, &field)) {
        field = rgmagrid_text(word);
    }
    field_append(out, field);
    out->failed |= bytes.failed;
    buffer_free(&bytes);
    return status < 0 ? -1 : buffer_check(out, err);
}

static void spell_text(struct buffer *out, const char *text)
{
    if (*text && *text != '?' && text_is_printable(text) && !starts(text, TEXT_MARK) &&
        !starts(text, BYTES_MARK) &&
        !read_number(text, &(struct rgmagrid_field){.type = RGMAGRID_ANY})) {
        buffer_append_text(out, text);
    } else {
        buffer_append_text(out, TEXT_MARK);
        escape_append(out, text, strlen(text));
    }
}

void tuple_spell(struct buffer *out, struct fields tuple, const char *between)
{
    for (struct rgmagrid_field field; field_next(&tuple, &field);) {
        if (field.type == RGMAGRID_TEXT) {
            spell_text(out, field.data);
        } else if (field.type == RGMAGRID_BYTES) {
            buffer_append_text(out, BYTES_MARK);
            for (size_t i = 0; i < field.size; i++)
                buffer_printf(out, "%02x", (unsigned char)field.data[i]);
        } else {
            value_append_number(out, field.type == RGMAGRID_REAL ? value_real(field.real)
                                                                 : value_integer(field.integer));
        }
        if (tuple.size)
            buffer_append_text(out, between);
    }
}
