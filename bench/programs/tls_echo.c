/* tls_echo ROWS PEM CA: prints the seconds that libcurl takes to post so many INSERTs, one by one,
 * to a libmicrohttpd with its default settings that only sends each back. */
#include "bench/programs/workload.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <microhttpd.h>

static enum MHD_Result echo(void *, struct MHD_Connection *connection, const char *, const char *,
                            const char *, const char *upload, size_t *upload_size, void **state)
{
    static char body[STATEMENT_SIZE];
    static size_t size;

    if (!*state || *upload_size) {
        size = *upload_size < sizeof body ? *upload_size : sizeof body;
        *state = size ? memcpy(body, upload, size) : body;
        *upload_size = 0;
        return MHD_YES;
    }

    struct MHD_Response *reply =
        MHD_create_response_from_buffer(size, body, MHD_RESPMEM_PERSISTENT);
    enum MHD_Result result = MHD_queue_response(connection, MHD_HTTP_OK, reply);
    MHD_destroy_response(reply);
    return result;
}

static int start_echo(const char *pem_path)
{
    static char pem[16384];
    struct sockaddr_in loopback = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    FILE *file = fopen(pem_path, "r");

    require(file && fread(pem, 1, sizeof pem - 1, file) && !fclose(file), pem_path);

    struct MHD_Daemon *daemon = MHD_start_daemon(
        MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_TLS, 0, NULL, NULL,
        echo, NULL, MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_HTTPS_MEM_CERT, pem,
        MHD_OPTION_HTTPS_MEM_KEY, pem, MHD_OPTION_END);
    require(daemon, "starting the echo");
    return MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port;
}

static size_t discard(const char *, size_t size, size_t count, void *)
{
    return size * count;
}

int main(int argc, char **argv)
{
    CURL *curl = curl_easy_init();
    char url[64], text[STATEMENT_SIZE];

    require(argc == 4 && curl, "usage");
    snprintf(url, sizeof url, "https://localhost:%d/", start_echo(argv[2]));
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CAINFO, argv[3]);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, sample_statement(0, text));
    require(!curl_easy_perform(curl), "the handshake");

    int64_t start = clock_monotonic();
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        require(!curl_easy_perform(curl), "the echo");
    printf("%g\n", seconds_since(start));
    return 0;
}
