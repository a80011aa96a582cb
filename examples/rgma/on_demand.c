/* on_demand CERT KEY CA_DIR: a producer that stores nothing, and its handler, which the server
 * calls for each static query. It answers "SELECT Name, Waiting FROM Queue". Link it with -lssl. */
#include "must.h"

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <unistd.h>

static const char reply[] =
    "<edg:XMLResponse xmlns:edg='http://www.edg.org'><XMLResultSet endOfResults='true'><metadata>"
    "<name>Name</name><type>12</type><table>default.Queue</table>"
    "<name>Waiting</name><type>4</type><table>default.Queue</table></metadata>"
    "<row><col>asked</col><col>%d</col></row></XMLResultSet></edg:XMLResponse>";

static void answer(SSL_CTX *context, int fd, int times_asked)
{
    SSL *ssl = SSL_new(context);
    char text[1000];
    int size;

    if (SSL_set_fd(ssl, fd) && SSL_accept(ssl) == 1 &&
        (size = SSL_read(ssl, text, sizeof text)) > 0) {
        fwrite(text, 1, (size_t)size, stderr);
        SSL_write(ssl, text, snprintf(text, sizeof text, reply, times_asked));
        SSL_shutdown(ssl);
    }
    SSL_free(ssl);
    close(fd);
}

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    RGMAOnDemandProducer *producer;

    if (argc != 4 || !SSL_CTX_use_certificate_chain_file(context, argv[1]) ||
        !SSL_CTX_use_PrivateKey_file(context, argv[2], SSL_FILETYPE_PEM) ||
        !SSL_CTX_load_verify_dir(context, argv[3]))
        return fputs("Usage: on_demand CERT KEY CA_DIR\n", stderr), 2;
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    signal(SIGPIPE, SIG_IGN);
    if (bind(listener, (struct sockaddr *)&address, sizeof address) < 0 ||
        listen(listener, 10) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0)
        return perror("cannot listen"), 1;

    create_table();
    MUST(producer = RGMAOnDemandProducer_create("127.0.0.1", ntohs(address.sin_port), &exception));
    MUST(RGMAOnDemandProducer_declareTable(producer, "default.Queue", "", &exception));
    fputs("Waiting for queries.\n", stderr);
    for (int fd, times_asked = 1; (fd = accept(listener, NULL, NULL)) >= 0; times_asked++)
        answer(context, fd, times_asked);
    return 1;
}
