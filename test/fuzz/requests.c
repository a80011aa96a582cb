/* A whole server in this process, new for each input. It has only a Unix socket, and no
 * certificate, so nothing can make it call anyone. */
#include "cli/import/importer.h"
#include "common/base/file.h"
#include "common/base/socket.h"
#include "common/base/xml.h"
#include "server/server.h"
#include "test/fuzz/target.h"

#define SOCKET "server.sock"

static void start(struct server *server)
{
    static char vdb[] = "<vdb name='default'><rule action='CRW'/><table>" SAMPLE_TABLE
                        "<rule>::RW</rule></table></vdb>";
    static char no_tables[] = "<vdb name='grm'/>"; /* which makes the start far quicker */
    static struct server_settings settings;

    if (!settings.data)
        settings = server_settings_read(3, (char *[]){"rgmad", "--data=.", "--vdb-dir=.", NULL});
    folder_put("default.xml", (struct input){vdb, strlen(vdb)});
    folder_put("grm.xml", (struct input){no_tables, strlen(no_tables)});
    unlink(SOCKET);
    REQUIRE(server_start(server, &settings,
                         (struct server_place){socket_listen(SOCKET, SOCK_STREAM), "unix:" SOCKET,
                                               .scratch_folder = "."},
                         &failure) == 0);
}

/* False if the reply is long in coming. Such a request must still end when the server stops. */
static bool exchange(const struct buffer *request, struct buffer *reply)
{
    struct sockaddr_un address;
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    ssize_t count = 1;

    REQUIRE(connect(fd, (struct sockaddr *)&address, socket_address(&address, SOCKET)) == 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){1, 0}, sizeof(struct timeval));
    file_write(fd, request->data, request->size, &failure);
    for (char block[4096]; count > 0 && (count = read(fd, block, sizeof block)) > 0;)
        buffer_append(reply, block, (size_t)count);
    close(fd);
    return count == 0;
}

/* A reply that claims to be XML or frames must be so. Returns a new resource's id, or 0. */
static int check_reply(struct buffer *reply)
{
    char *body = strstr(buffer_text(reply), "\r\n\r\n");
    size_t size = body ? reply->size - (size_t)((body += 4) - reply->data) : 0;
    frame_list frames = {0};
    int id = 0;

    if (!size)
        return 0;
    body[-1] = '\0';
    if (strstr(reply->data, FRAMES_CONTENT_TYPE))
        REQUIRE(frame_parse_all(body, size, &frames, &failure) == 0);
    if (strstr(reply->data, "text/xml")) {
        struct xml *root = xml_parse(body, size, &failure);

        REQUIRE(root);
        if (*xml_attribute(root, INTERVAL_ATTRIBUTE))
            id = (int)strtol(xml_text(root->children), NULL, 10);
        xml_free(root);
    }
    frame_list_free(&frames);
    return id;
}

/* Each part is a path, a line end, and a form or frames. Ids are drawn at random, so each request
 * gets that of the last resource that its servlet made. */
void fuzz_request(struct input input)
{
    struct server server = {0};
    int ids[UINT8_MAX + 1] = {0};
    bool answers = true, expires = input.size % 2;

    start(&server);
    for (struct input part; answers && input_next_part(&input, &part);) {
        size_t path_size = strcspn(part.bytes, "\n"), skipped = MIN(path_size + 1, part.size);
        struct input body = {part.bytes + skipped, part.size - skipped};
        struct buffer request = {0}, reply = {0};
        int *id = &ids[(uint8_t)*part.bytes];

        input_reseal(body);
        buffer_printf(&request,
                      "POST /R-GMA/%.*s%cconnectionId=%d HTTP/1.0\r\nContent-Length: %zu\r\n"
                      "Content-Type: %s\r\n\r\n",
                      (int)path_size, part.bytes, memchr(part.bytes, '?', path_size) ? '&' : '?',
                      *id, body.size,
                      *body.bytes == *FRAME_MAGIC ? FRAMES_CONTENT_TYPE
                                                  : "application/x-www-form-urlencoded");
        buffer_append(&request, body.bytes, body.size);

        int made = (answers = exchange(&request, &reply)) ? check_reply(&reply) : 0;
        *id = made ? made : *id;
        buffer_free(&request);
        buffer_free(&reply);
    }
    server_sweep(&server, clock_monotonic() + expires * 3600 * SECOND);
    server_stop(&server);
}

static bool has_key(const struct importer *importer)
{
    for (size_t i = 0; i < importer->columns.count; i++)
        if (importer->columns.items[i]->key)
            return true;
    return false;
}

/* The server must take every row that the importer lets through, if the file has the key. */
void fuzz_import(struct input input)
{
    static struct server server;
    static struct value row[TABLE_MAX_COLUMNS];
    static char scratch[TABLE_MAX_COLUMNS][VALUE_SPELLING_SIZE];
    const struct site *site = site_make((struct site){.url = "unix:" SOCKET}, &failure);
    struct publisher publisher = {0};
    struct importer importer = {"input", &publisher, .table = *sample_table(),
                                .row = memset(row, 0, sizeof row), .scratch = scratch};
    FILE *file = fmemopen(input.bytes, input.size, "r");

    if (!server.local)
        start(&server);
    REQUIRE(file && publisher_open(&publisher, site, (struct producer_terms){0}, &failure) == 0 &&
            (importer.outlet = publisher_declare(&publisher, "t", "", 1, 1, &failure)));
    REQUIRE(importer_read(&importer, file, &failure) == 0 ||
            !strncmp(failure.message, importer.path, strlen(importer.path)) || !has_key(&importer));
    REQUIRE(remote_end(&publisher.remote, "destroy", &failure) == 0);
    publisher_free(&publisher);
    free((void *)importer.columns.items);
    fclose(file);
}
