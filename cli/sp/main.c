/* rgma-sp: a secondary producer that outlives the command, for as long as it is pinged. */
#include "common/base/clock.h"
#include "common/base/log.h"
#include "common/base/number.h"
#include "common/base/settings.h"
#include "librgma/own_server.h"
#include "librgma/publisher.h"
#include "librgma/secondary_file.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

static const char usage[] =
    "Usage: rgma-sp start IDFILE CONFIG   make the producer, and print the termination interval\n"
    "       rgma-sp ping IDFILE           keep it alive; fail if it has gone\n"
    "       rgma-sp stop IDFILE           close it\n"
    "Run a secondary producer that outlives the command, for as long as it is pinged.\n\n"
    "CONFIG has the lines Type = CHL, LogicalName = NAME, Tables = VDB.TABLE ... and\n"
    "HRP = MINUTES; and perhaps VDB.TABLE_HRP and VDB.TABLE_PREDICATE.\n";

static int create(struct remote *remote, const char *path, struct error *err)
{
    struct secondary_file file = {0};
    int status = secondary_file_read(&file, path, err);

    if (status == 0)
        status = remote_create(remote, NULL,
                               producer_creation((struct producer_terms){
                                   true, true, file.history, file.latest, file.store_name, 0}),
                               err);
    for (size_t i = 0; status == 0 && i < file.tables.count; i++) {
        const struct secondary_table *table = &file.tables.items[i];
        struct request declaration = producer_declaration(table->name, table->predicate);

        request_add_number(&declaration, "hrpSec", table->history_seconds);
        status = remote_declare(remote, declaration, err);
    }
    secondary_file_free(&file);
    return status;
}

static int start(const char *id_path, const char *path, struct error *err)
{
    struct remote remote = {.id = -1};
    FILE *id_file = fopen(id_path, "wxe");

    if (!id_file)
        return error_system(err, "cannot create %s", id_path);

    int status = create(&remote, path, err);
    fprintf(id_file, "# The id of a secondary producer\n%d\n", (int)remote.id);
    if (fclose(id_file) && status == 0)
        status = error_system(err, "cannot write %s", id_path);
    if (status < 0) {
        remote_end(&remote, "close", &(struct error){0});
        unlink(id_path);
    } else {
        printf("%lld\n", (long long)(remote.interval / SECOND));
    }
    remote_free(&remote);
    return status;
}

static int read_id(const char *path, struct error *err)
{
    struct buffer text = {0};
    int64_t id = -1;

    if (settings_read(path, &text, err) == 0) {
        const char *line = settings_next_line(&(char *){text.data});

        if (!line || !number_parse(line, 0, INT_MAX, &id))
            id = error_set(err, "%s does not hold a producer's id", path);
    }
    buffer_free(&text);
    return (int)id;
}

static int signal_producer(const char *id_path, bool stops, struct error *err)
{
    struct request request = {"SecondaryProducerServlet",
                              .operation = stops ? "close" : "showSignOfLife"};
    const struct site *site = site_find(NULL, err);
    int id = site ? read_id(id_path, err) : -1;
    struct reply reply = {0};

    if (id < 0)
        return -1;

    int status = request_send(&request, site, id, &reply, err);
    reply_free(&reply);
    if (status < 0 && err->kind == ERROR_UNKNOWN_RESOURCE)
        status = stops ? 0 : error_set(err, "the producer %d has gone", id);
    if (status < 0)
        return !stops && err->kind == ERROR_TEMPORARY ? 0 : -1;
    return stops && unlink(id_path) < 0 ? error_system(err, "cannot remove %s", id_path) : 0;
}

int main(int argc, char **argv)
{
    const char *action = argc > 1 ? argv[1] : "";
    bool starts = argc == 4 && !strcmp(action, "start"), stops = !strcmp(action, "stop");
    struct error err;

    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "--help") || !strcmp(argv[i], "-h"))
            return fputs(usage, stdout) < 0;
        if (!strcmp(argv[i], "--version"))
            return puts("rgma-sp " PACKAGE_VERSION) < 0;
    }
    if (!starts && !(argc == 3 && (stops || !strcmp(action, "ping")))) {
        fputs(usage, stderr);
        return EXIT_FAILURE;
    }
    if ((site_is_named() || own_server_reach(&err) == 0) &&
        (starts ? start(argv[2], argv[3], &err) : signal_producer(argv[2], stops, &err)) == 0)
        return EXIT_SUCCESS;
    log_line("%s", err.message);
    return EXIT_FAILURE;
}
