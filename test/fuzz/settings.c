/* What an administrator or a launcher writes: rules, VDB files, settings and tickets. */
#include "grm/link/ticket.h"
#include "librgma/secondary_file.h"
#include "schema/rules.h"
#include "schema/schema.h"
#include "schema/vdb_file.h"
#include "server/layout.h"
#include "test/fuzz/target.h"

#include <sys/stat.h>

static bool is_this_server(const void *, const char *host, int)
{
    return !strcmp(host, "here");
}

static void apply_rules(const json_t *rules, const struct table *table, const struct caller *caller)
{
    struct condition *where = NULL;

    rules_allow(rules, caller, 'W');
    if (rules_check(rules, table, &failure) == 0)
        rules_condition(rules, table, caller, 'R', &where, &failure);
    condition_free(where);
}

static void apply_own_rules(void *caller, const struct relation *relation)
{
    apply_rules(relation->rules, &relation->base->table, caller);
}

static void serve_vdb(struct input input, struct caller *caller)
{
    json_t *vdbs = json_array();

    folder_put("vdb.xml", input);
    if (vdb_files_read(vdbs, ".", (struct vdb_member){is_this_server, NULL}, &failure) == 0) {
        struct database *database = database_open(NULL, sqlite_layout, &failure);
        struct schema *schema = database ? schema_create(database, &failure) : NULL;

        REQUIRE(schema);
        if (schema_set_vdbs(schema, vdbs, &failure) == 0)
            schema_list(schema, caller, json_text_at(json_array_get(vdbs, 0), "name"),
                        apply_own_rules, caller, &failure);
        schema_destroy(schema);
        database_close(database);
    }
    json_decref(vdbs);
}

/* A VDB file; or else a rule, and on further lines the caller's subject and FQANs. */
void fuzz_rules(struct input input)
{
    char *rest = input.bytes;
    const char *rule = *rest == '<' ? NULL : strsep(&rest, "\n");
    struct caller *caller = caller_create(rule && rest ? strsep(&rest, "\n") : "/CN=a", &failure);

    REQUIRE(caller && caller_add_grant(caller, "/CN=b", "job", &failure) == 0);
    while (rule && rest)
        REQUIRE(caller_add_fqan(caller, strsep(&rest, "\n"), &failure) == 0);
    for (enum rule_place place = RULE_OF_TABLE; rule && place <= RULE_OF_VDB; place++) {
        json_t *rules = json_array();

        if (rules_add(rules, rule, place, &failure) == 0)
            apply_rules(rules, sample_table(), caller);
        json_decref(rules);
    }
    if (!rule)
        serve_vdb(input, caller);
    caller_release(caller);
}

/* What is written of a ticket must read as the same. */
static void read_ticket(char *text, struct buffer *written)
{
    struct ticket ticket = {0};

    if (ticket_read(&ticket, text, &failure) == 0)
        ticket_write(&ticket, written);
    buffer_text(written);
    free((void *)ticket.urls.items);
    free((void *)ticket.included.items);
    free((void *)ticket.excluded.items);
}

/* Finding a site reads its settings, and calls nobody. */
static void find_site(const char *variable, const char *value, const char *url)
{
    setenv(variable, value, true);
    site_find(url, &failure);
    unsetenv(variable);
}

void fuzz_settings(struct input input)
{
    static const char path[] = "etc/rgma/rgma.conf";
    struct secondary_file file = {0};
    struct buffer first = {0}, second = {0};

    mkdir("etc", 0700);
    mkdir("etc/rgma", 0700);
    folder_put(path, input);
    secondary_file_read(&file, path, &failure);
    secondary_file_free(&file);
    unsetenv("RGMA_URL");
    find_site("RGMA_HOME", ".", NULL);
    find_site("TRUSTFILE", path, "https://localhost");
    find_site("RGMA_TOKEN_FILE", path, "unix:none");
    read_ticket(input.bytes, &first);

    char *copy = strdup(first.data);
    read_ticket(copy, &second);
    REQUIRE(!strcmp(first.data, second.data));
    free(copy);
    buffer_free(&first);
    buffer_free(&second);
}
