/* handler PEM: prints its port, and answers one query with its standard input. */
#include "test/programs/cases.h"

#include <netinet/in.h>
#include <openssl/ssl.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    char text[100];

    REQUIRE(argc == 2 && SSL_CTX_use_certificate_chain_file(context, argv[1]) &&
            SSL_CTX_use_PrivateKey_file(context, argv[1], SSL_FILETYPE_PEM));
    REQUIRE(bind(listener, (struct sockaddr *)&address, sizeof address) == 0 &&
            listen(listener, 1) == 0);
    REQUIRE(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
    dprintf(STDOUT_FILENO, "%d\n", ntohs(address.sin_port));

    SSL *ssl = SSL_new(context);
    REQUIRE(SSL_set_fd(ssl, accept(listener, NULL, NULL)) && close(listener) == 0);
    REQUIRE(SSL_accept(ssl) == 1 && SSL_read(ssl, text, sizeof text) > 0);
    for (ssize_t size; (size = read(STDIN_FILENO, text, sizeof text)) > 0;)
        SSL_write(ssl, text, (int)size);
    return SSL_shutdown(ssl) < 0;
}
