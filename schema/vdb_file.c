#include "schema/vdb_file.h"

#include "common/base/file.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/xml.h"
#include "common/sql/token.h"
#include "schema/change.h"
#include "schema/rules.h"

#include <dirent.h>
#include <fnmatch.h>
#include <strings.h>

enum { USUAL_PORT = 8443 };

static int read_rule(json_t *rules, const struct xml *node, struct error *err)
{
    struct buffer rule = {0};

    buffer_printf(&rule, "%s:%s", xml_attribute(node, "credentials"),
                  xml_attribute(node, "action"));

    int status = rules_add(rules, buffer_text(&rule), RULE_OF_VDB, err);
    buffer_free(&rule);
    return status;
}

static int read_table(json_t *tables, const struct xml *node, struct error *err)
{
    struct change change = {.kind = CREATE_TABLE, .statement = xml_text(node)};
    ARRAY(const char *) rules = {0};
    struct definition *checked = NULL;
    json_t *document = NULL;
    int status = change_parse(&change, err);

    XML_EACH (rule, node, "rule")
        if (!ARRAY_PUSH(rules, xml_text(rule)))
            status = error_no_memory(err);
    change.rules = rules.items;
    change.rule_count = rules.count;
    if (status < 0 || change_apply(&change, NULL, NULL, &document, err) < 0 ||
        !(checked = definition_create("", document, err)))
        status = -1;
    else if (json_array_append(tables, document) < 0)
        status = error_no_memory(err);
    definition_release(checked);
    json_decref(document);
    change_free(&change);
    free(rules.items);
    return status;
}

static int read_host(json_t *vdb, const struct xml *node, struct vdb_member member, bool *listed,
                     struct error *err)
{
    const char *name = xml_attribute(node, "name"), *given = xml_attribute(node, "port");
    int64_t port = USUAL_PORT;

    if (!*name || (*given && !number_parse(given, 1, UINT16_MAX, &port)))
        return error_set(err, "a host needs a name, and a port from 1 to 65535");
    if (json_array_append_new(json_object_get(vdb, "hosts"),
                              json_pack("{ss sI}", "name", name, "port", (json_int_t)port)) < 0)
        return error_no_memory(err);
    *listed |= member.is_this_server(member.context, name, (int)port);
    if (!strcasecmp(xml_attribute(node, "masterSchema"), "true"))
        json_object_set_new(vdb, "master", json_sprintf("https://%s:%d/R-GMA", name, (int)port));
    return 0;
}

/* Returns whether this server is a member, or -1. */
static int read_vdb(json_t *vdb, const struct xml *root, struct vdb_member member,
                    struct error *err)
{
    bool listed = !xml_next(root->children, "host");

    for (const struct xml *node = root->children; node; node = node->next) {
        int status =
            xml_is(node, "rule")    ? read_rule(json_object_get(vdb, "rules"), node, err)
            : xml_is(node, "table") ? read_table(json_object_get(vdb, "tables"), node, err)
            : xml_is(node, "host")
                ? read_host(vdb, node, member, &listed, err)
                : error_set(err, "expected <host>, <rule> or <table>, not <%s>", node->name);

        if (status < 0)
            return error_prefix(err, "line %zu", node->line);
    }
    return listed;
}

static bool has_vdb(const json_t *vdbs, const char *name)
{
    const json_t *vdb;
    size_t i;

    json_array_foreach (vdbs, i, vdb)
        if (!strcasecmp(json_text_at(vdb, "name"), name))
            return true;
    return false;
}

static int add_vdb(json_t *vdbs, const struct xml *root, struct vdb_member member,
                   struct error *err)
{
    const char *name = xml_attribute(root, "name");
    struct token token = token_at(name);

    if (!xml_is(root, "vdb"))
        return error_set(err, "expected <vdb name=\"...\"> as the root");
    if (token.kind != TOKEN_WORD || token.size != strlen(name) || token.size > TABLE_MAX_NAME ||
        token_is(token, "main temp"))
        return error_set(err, "\"%s\" cannot be the name of a VDB", name);
    if (has_vdb(vdbs, name))
        return 0;

    json_t *vdb =
        json_pack("{ss ss s[] s[] s[]}", "name", name, "master", "", "hosts", "rules", "tables");
    int status = vdb ? read_vdb(vdb, root, member, err) : error_no_memory(err);
    if (status == 0)
        log_line("ignoring the file of VDB %s: none of its hosts has this server's port and a name "
                 "from its certificate",
                 name);
    else if (status > 0 && json_array_append(vdbs, vdb) < 0)
        status = error_no_memory(err);
    json_decref(vdb);
    return status;
}

static int read_file(json_t *vdbs, const char *path, struct vdb_member member, struct error *err)
{
    struct buffer text = {0};

    if (file_read_all(path, &text, err) < 0) {
        buffer_free(&text);
        return -1;
    }

    struct xml *document = xml_parse(text.data, text.size, err);
    int status = document ? add_vdb(vdbs, document, member, err) : -1;
    xml_free(document);
    buffer_free(&text);
    return status < 0 ? error_prefix(err, "%s", path) : 0;
}

static int is_vdb_file(const struct dirent *entry)
{
    return !fnmatch("*.xml", entry->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

int vdb_files_read(json_t *vdbs, const char *folder, struct vdb_member member, struct error *err)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_vdb_file, alphasort);
    int status = count < 0 ? error_system(err, "cannot read %s", folder) : 0;

    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/%s", folder, entries[i]->d_name);
        if (status == 0)
            status = read_file(vdbs, path, member, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

uint64_t vdb_files_fingerprint(const char *folder)
{
    DIR *listing = opendir(folder);
    uint64_t sum = 0;

    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (is_vdb_file(entry))
            sum += file_fingerprint(dirfd(listing), entry->d_name);
    if (listing)
        closedir(listing);
    return sum;
}
