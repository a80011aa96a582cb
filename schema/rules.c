#include "schema/rules.h"

#include "common/base/number.h"
#include "common/sql/quote.h"
#include "common/sql/where.h"
#include "common/table/encode.h"

#include <ctype.h>

enum { MAX_RULES = 1000, MAX_RULE_SIZE = 16000 };

/* To SQL a placeholder is a quoted name, so credentials are a condition on one row of this table.
 */
enum { DN, GROUP, ROLE, CAPABILITY, GRANTOR, GRANT, PLACEHOLDER_COUNT };
static struct column placeholder_columns[] = {
    {"DN", .type = VALUE_TEXT},      {"GROUP", .type = VALUE_TEXT},
    {"ROLE", .type = VALUE_TEXT},    {"CAPABILITY", .type = VALUE_TEXT},
    {"GRANTOR", .type = VALUE_TEXT}, {"GRANT", .type = VALUE_TEXT}};
static const struct table placeholders = {.columns = {placeholder_columns, PLACEHOLDER_COUNT, 0}};

struct part {
    const char *text;
    int size;
};

struct rule {
    bool is_data;
    struct part predicate, credentials, action;
};

/* What the placeholders stand for, under one of a caller's FQANs and one of its grants. */
struct identity {
    struct part values[PLACEHOLDER_COUNT];
};

static struct part trimmed(const char *start, const char *end)
{
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    return (struct part){start, (int)(end - start)};
}

static bool split(const char *text, struct rule *rule)
{
    struct part parts[3] = {{"", 0}};
    size_t count = 0;

    for (struct token token = token_at(text); count < 3; token = token_after(token)) {
        if (token.kind != TOKEN_END && !token_is_symbol(token, ':'))
            continue;
        parts[count++] = trimmed(text, token.text);
        text = token.text + 1;
        if (token.kind == TOKEN_END && count > 1) {
            *rule = (struct rule){count == 3, count == 3 ? parts[0] : (struct part){"", 0},
                                  parts[count - 2], parts[count - 1]};
            return true;
        }
        if (token.kind == TOKEN_END)
            break;
    }
    return false;
}

static bool has_action(const struct rule *rule, char action)
{
    return memchr(rule->action.text, action, (size_t)rule->action.size);
}

static struct part attribute(const char *fqan, const char *label)
{
    const char *found = strstr(fqan, label), *value = found ? found + strlen(label) : "";
    int size = (int)strcspn(value, "/");

    return (struct part){value, size == 4 && !strncmp(value, "NULL", 4) ? 0 : size};
}

/* An FQAN is /group/subgroup/Role=role/Capability=capability. */
static struct identity identity_of(const struct caller *caller, size_t index)
{
    size_t fqans = MAX(caller->fqans.count, 1);
    struct grant grant = index / fqans < caller->grants.count ? caller->grants.items[index / fqans]
                                                              : (struct grant){"", ""};
    const char *fqan = caller->fqans.count ? caller->fqans.items[index % fqans] : "";
    const char *group = fqan + (*fqan == '/'), *equals = strchr(group, '=');
    const char *end =
        equals ? memrchr(group, '/', (size_t)(equals - group)) : group + strlen(group);

    return (struct identity){{{caller->subject, (int)strlen(caller->subject)},
                              {group, end ? (int)(end - group) : 0},
                              attribute(fqan, "/Role="),
                              attribute(fqan, "/Capability="),
                              {grant.grantor, (int)strlen(grant.grantor)},
                              {grant.name, (int)strlen(grant.name)}}};
}

static const char *text_of(struct buffer *scratch, const char *prefix, struct part part)
{
    buffer_clear(scratch);
    buffer_printf(scratch, "%s%.*s", prefix, part.size, part.text);
    return buffer_text(scratch);
}

static int parse_credentials(const struct rule *rule, struct condition **where, struct error *err)
{
    struct buffer sql = {0};
    const char *text = text_of(&sql, rule->credentials.size ? "WHERE " : "", rule->credentials);
    int status = sql.failed ? error_no_memory(err)
                            : sql_parse_where(token_at(text), &placeholders, where, err);

    buffer_free(&sql);
    err->place = NULL;
    return status;
}

static struct frame *frame_of(const struct identity *identity, struct error *err)
{
    struct buffer out = {0}, scratch = {0};

    frame_begin(&out, (struct frame_label){.table = ""}, 1, PLACEHOLDER_COUNT,
                (struct frame_patterns){0});
    for (size_t i = 0; i < PLACEHOLDER_COUNT; i++) {
        encode_constant(&out, 1, placeholder_columns[i].name,
                        value_text(text_of(&scratch, "", identity->values[i])));
        out.failed |= scratch.failed;
    }

    struct frame *frame = frame_end(&out, err);
    buffer_free(&out);
    buffer_free(&scratch);
    return frame;
}

/* A failure grants nothing. */
static bool credentials_match(const struct rule *rule, const struct identity *identity)
{
    struct condition *where = NULL;
    struct batch batch = {0};
    struct error err;

    if (!rule->credentials.size)
        return true;

    struct frame *frame = frame_of(identity, &err);
    bool matches = frame && parse_credentials(rule, &where, &err) == 0 &&
                   batch_load(&batch, frame, &placeholders, &err) == 0 &&
                   condition_apply(where, &batch, &(uint8_t){0}, &err) == VERDICT_ALL_ROWS;
    condition_free(where);
    batch_free(&batch);
    frame_release(frame);
    return matches;
}

static int placeholder_of(struct token token)
{
    char name[TABLE_MAX_NAME + 1];

    return *token.text == '[' && token_accept_name(&token, name)
               ? table_find_column(&placeholders, name)
               : -1;
}

/* Each placeholder becomes one quoted string, so no subject can change the predicate's shape. */
static int parse_predicate(const struct rule *rule, const struct identity *identity,
                           const struct table *table, struct condition **where, struct error *err)
{
    const char *end = rule->predicate.text + rule->predicate.size;
    struct buffer sql = {0}, scratch = {0};

    for (struct token token = token_at(rule->predicate.text); token.text < end;
         token = token_after(token)) {
        int placeholder = placeholder_of(token);

        if (placeholder < 0)
            buffer_append(&sql, token.text, token.size);
        else
            sql_append_quoted(&sql, '\'', text_of(&scratch, "", identity->values[placeholder]));
        sql.failed |= scratch.failed;
        buffer_append_byte(&sql, ' ');
    }

    const char *text = buffer_text(&sql);
    int status =
        sql.failed ? error_no_memory(err) : sql_parse_where(token_at(text), table, where, err);
    buffer_free(&sql);
    buffer_free(&scratch);
    err->place = NULL;
    return status;
}

static int check_form(const char *text, enum rule_place place, struct rule *rule, struct error *err)
{
    struct condition *where = NULL;

    if (strlen(text) > MAX_RULE_SIZE)
        return error_set(err, "it is longer than %d bytes", MAX_RULE_SIZE);
    if (!split(text, rule) || (rule->is_data ? place == RULE_OF_VDB : place == RULE_OF_VIEW))
        return error_set(err, "expected %s%s%s",
                         place == RULE_OF_VDB ? "" : "predicate:credentials:action",
                         place == RULE_OF_TABLE ? " or " : "",
                         place == RULE_OF_VIEW ? "" : "credentials:action");

    const char *actions = place == RULE_OF_VDB ? "CRW" : place == RULE_OF_VIEW ? "R" : "RW";
    if (!rule->action.size || strspn(rule->action.text, actions) != (size_t)rule->action.size)
        return error_set(err, "the action must be made of the letters %s", actions);

    int status = parse_credentials(rule, &where, err);
    condition_free(where);
    return status;
}

int rules_add(json_t *rules, const char *text, enum rule_place place, struct error *err)
{
    struct rule rule = {0};

    if (json_array_size(rules) == MAX_RULES)
        return error_set(err, "a list has at most %d rules", MAX_RULES);
    if (check_form(text, place, &rule, err) < 0)
        return error_prefix(err, "rule \"%.200s\"", text);
    if (json_array_append_new(rules, json_sprintf("%.*s%s%.*s:%s%s%s", rule.predicate.size,
                                                  rule.predicate.text, rule.is_data ? ":" : "",
                                                  rule.credentials.size, rule.credentials.text,
                                                  has_action(&rule, 'C') ? "C" : "",
                                                  has_action(&rule, 'R') ? "R" : "",
                                                  has_action(&rule, 'W') ? "W" : "")) < 0)
        return error_set(err, "rule \"%.200s\" is not UTF-8", text);
    return 0;
}

/* Gives the next rule of one kind. Start with *position 0. */
static bool next_rule(const json_t *rules, size_t *position, bool is_data, struct rule *rule)
{
    for (const char *text; (text = json_string_value(json_array_get(rules, (*position)++)));)
        if (split(text, rule) && rule->is_data == is_data)
            return true;
    return false;
}

int rules_check(const json_t *rules, const struct table *table, struct error *err)
{
    struct identity nobody = identity_of(&(struct caller){.subject = ""}, 0);
    struct rule rule;

    for (size_t at = 0; next_rule(rules, &at, true, &rule);) {
        struct condition *where;

        if (parse_predicate(&rule, &nobody, table, &where, err) < 0)
            return error_prefix(err, "rule \"%.200s\"", rule.predicate.text);
        condition_free(where);
    }
    return 0;
}

bool rules_have_schema_rule(const json_t *rules)
{
    return next_rule(rules, &(size_t){0}, false, &(struct rule){0});
}

static bool is_about_grants(const struct rule *rule)
{
    const char *start = rule->is_data ? rule->predicate.text : rule->credentials.text;

    for (struct token token = token_at(start); token.text < rule->action.text;
         token = token_after(token))
        if (placeholder_of(token) >= GRANTOR)
            return true;
    return false;
}

/* Finds the next identity, from *index on, under which the rule gives the caller the action. */
static bool next_match(const struct rule *rule, const struct caller *caller, char action,
                       size_t *index, struct identity *identity)
{
    size_t count = MAX(caller->fqans.count, 1) * (is_about_grants(rule) ? caller->grants.count : 1);

    while (has_action(rule, action) && *index < count) {
        *identity = identity_of(caller, (*index)++);
        if (credentials_match(rule, identity))
            return true;
    }
    return false;
}

bool rules_allow(const json_t *rules, const struct caller *caller, char action)
{
    struct rule rule;

    for (size_t at = 0; next_rule(rules, &at, false, &rule);)
        if (next_match(&rule, caller, action, &(size_t){0}, &(struct identity){0}))
            return true;
    return false;
}

int rules_condition(const json_t *rules, const struct table *table, const struct caller *caller,
                    char action, struct condition **where, struct error *err)
{
    struct identity identity;
    struct rule rule;

    *where = condition_never();
    for (size_t at = 0; *where && next_rule(rules, &at, true, &rule);) {
        for (size_t index = 0; *where && next_match(&rule, caller, action, &index, &identity);) {
            struct condition *rows = NULL;
            int status = parse_predicate(&rule, &identity, table, &rows, err);

            *where = condition_join(CONDITION_OR, *where, rows);
            if (!rows)
                return status;
        }
    }
    return *where ? 0 : error_no_memory(err);
}
