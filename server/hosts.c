#include "server/hosts.h"

#include "common/base/clock.h"
#include "common/base/settings.h"

#include <ctype.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#define NAME_LIFETIME (300 * SECOND)

/* An IPv4 address is spelt so even where it came through an IPv6 socket. */
static bool spell_address(const struct sockaddr *address, char out[INET6_ADDRSTRLEN])
{
    socklen_t size =
        address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
    static const char mapped[] = "::ffff:";

    if (getnameinfo(address, size, out, INET6_ADDRSTRLEN, NULL, 0, NI_NUMERICHOST))
        return false;
    if (!strncmp(out, mapped, strlen(mapped)) && strchr(out, '.'))
        memmove(out, out + strlen(mapped), strlen(out) - strlen(mapped) + 1);
    return true;
}

typedef bool address_test(const char *address, const char *context);

static bool is_same(const char *address, const char *other)
{
    return !strcmp(address, other);
}

static bool is_any(const char *address, const char *unused)
{
    return address || unused;
}

static bool is_of_this_host(const char *address, const char *)
{
    struct ifaddrs *interfaces = NULL;
    char own[INET6_ADDRSTRLEN];
    bool found = !strncmp(address, "127.", 4);

    getifaddrs(&interfaces);
    for (const struct ifaddrs *interface = interfaces; interface && !found;
         interface = interface->ifa_next)
        found =
            interface->ifa_addr && spell_address(interface->ifa_addr, own) && is_same(address, own);
    freeifaddrs(interfaces);
    return found;
}

static bool find_address(const char *name, address_test *test, const char *context,
                         char address[INET6_ADDRSTRLEN])
{
    struct addrinfo *all = NULL, *at;

    if (getaddrinfo(name, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &all))
        return false;
    for (at = all; at && !(spell_address(at->ai_addr, address) && test(address, context));)
        at = at->ai_next;

    bool found = at;
    freeaddrinfo(all);
    return found;
}

/* Whoever owns an address can give it any name, so the name must lead back to it. */
static void look_up_name(struct caller *caller)
{
    struct addrinfo *own = NULL;

    if (getaddrinfo(caller->address, NULL, &(struct addrinfo){.ai_flags = AI_NUMERICHOST}, &own) ||
        getnameinfo(own->ai_addr, own->ai_addrlen, caller->host, sizeof caller->host, NULL, 0,
                    NI_NAMEREQD) ||
        !find_address(caller->host, is_same, caller->address, (char[INET6_ADDRSTRLEN]){0}))
        snprintf(caller->host, sizeof caller->host, "%s", caller->address);
    for (char *at = caller->host; *at; at++)
        *at = (char)toupper((unsigned char)*at);
    if (own)
        freeaddrinfo(own);
}

/* Some clients connect anew for every call, so names are remembered. */
int host_of_peer(int fd, struct caller *caller, bool by_name, struct error *err)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct known_name {
        char address[sizeof caller->address], host[sizeof caller->host];
        int64_t expiry;
    } names[1024];
    struct sockaddr_storage peer = {0};

    if (getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) < 0 ||
        !spell_address((struct sockaddr *)&peer, caller->address))
        return error_system(err, "cannot tell the client's address");
    memcpy(caller->host, caller->address, sizeof caller->address);
    if (!by_name)
        return 0;

    struct known_name *slot =
        &names[XXH3_64bits(caller->address, strlen(caller->address)) % COUNT_OF(names)];
    pthread_mutex_lock(&lock);
    struct known_name known = *slot;
    pthread_mutex_unlock(&lock);
    if (is_same(known.address, caller->address) && clock_monotonic() < known.expiry) {
        memcpy(caller->host, known.host, sizeof known.host);
        return 0;
    }
    look_up_name(caller);
    pthread_mutex_lock(&lock);
    memcpy(slot->address, caller->address, sizeof slot->address);
    memcpy(slot->host, caller->host, sizeof slot->host);
    slot->expiry = clock_monotonic() + NAME_LIFETIME;
    pthread_mutex_unlock(&lock);
    return 0;
}

/* The suffix must start a label, or example.org would admit badexample.org. A host that has only an
 * address must be listed whole. */
static bool has_suffix(const struct caller *caller, const char *suffix)
{
    size_t size = strlen(caller->host), wanted = strlen(suffix += strspn(suffix, "*."));

    if (!strcasecmp(suffix, caller->address) || !strcasecmp(suffix, caller->host))
        return true;
    return wanted < size && strcasecmp(caller->host, caller->address) != 0 &&
           caller->host[size - wanted - 1] == '.' &&
           !strcasecmp(caller->host + size - wanted, suffix);
}

int host_check_listed(const char *list_path, const struct caller *caller, struct error *err)
{
    struct buffer text = {0};
    bool listed = false;
    int status = settings_read(list_path, &text, err);

    for (char *rest = text.data, *line; status == 0 && (line = settings_next_line(&rest));) {
        line[strcspn(line, " \t#")] = '\0';
        listed |= has_suffix(caller, line);
    }
    buffer_free(&text);
    return status < 0 || listed
               ? status
               : error_set(err, "this server does not serve clients on %s", caller->host);
}

int host_find_handler(const char *name, const struct caller *caller, bool any_host,
                      char address[INET6_ADDRSTRLEN], struct error *err)
{
    bool here = caller->local || is_of_this_host(caller->address, NULL);

    if ((!caller->local && find_address(name, is_same, caller->address, address)) ||
        (here && find_address(name, is_of_this_host, NULL, address)) ||
        (any_host && find_address(name, is_any, NULL, address)))
        return 0;
    if (any_host)
        return error_set(err, "cannot find the host %s", name);
    return error_set(err, "a handler must be on its producer's own host, %s, and %s is not that",
                     caller->host, name);
}
