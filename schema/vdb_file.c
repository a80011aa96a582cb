#include "schema/vdb_file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libxml/parser.h>
#include <limits.h>

static bool is_element(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && xmlStrEqual(node->name, (const xmlChar *)name);
}

static int add_tables(struct schema *schema, const char *vdb, const xmlNode *root,
                      struct error *err)
{
    for (const xmlNode *node = root->children; node; node = node->next) {
        if (!is_element(node, "table"))
            continue;

        char *statement = (char *)xmlNodeGetContent(node);
        int status =
            statement ? schema_create_table(schema, vdb, statement, err) : error_no_memory(err);
        xmlFree(statement);
        if (status < 0)
            return error_prefix(err, "line %ld", xmlGetLineNo(node));
    }
    return 0;
}

static int add_vdb(struct schema *schema, const xmlNode *root, struct error *err)
{
    char *name = is_element(root, "vdb") ? (char *)xmlGetProp(root, (const xmlChar *)"name") : NULL;
    int status = name ? schema_add_vdb(schema, name, err)
                      : error_set(err, "expected <vdb name=\"...\"> as the root");

    if (status > 0)
        status = add_tables(schema, name, root, err);
    xmlFree(name);
    return status;
}

static int load_file(struct schema *schema, const char *path, struct error *err)
{
    xmlDoc *document =
        xmlReadFile(path, NULL, XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);

    if (!document) {
        const xmlError *fault = xmlGetLastError();
        const char *why = fault ? fault->message : "cannot be read";

        return error_set(err, "line %d: %.*s", fault ? fault->line : 1, (int)strcspn(why, "\n"),
                         why);
    }

    int status = add_vdb(schema, xmlDocGetRootElement(document), err);
    xmlFreeDoc(document);
    return status;
}

int vdb_files_load(struct schema *schema, const char *folder, struct error *err)
{
    DIR *listing = opendir(folder);
    int status = listing ? 0 : error_system(err, "cannot read %s", folder);

    for (struct dirent *entry; status >= 0 && (entry = readdir(listing));) {
        char path[PATH_MAX];

        snprintf(path, sizeof path, "%s/%s", folder, entry->d_name);
        if (!fnmatch("*.xml", entry->d_name, FNM_PERIOD) && load_file(schema, path, err) < 0)
            status = error_prefix(err, "%s", path);
    }
    if (listing)
        closedir(listing);
    return status;
}
