#include "grm/cmd/reach.h"

#include "common/base/log.h"
#include "grm/link/uplink.h"
#include "grm/preload/launchers.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

enum { TOKEN_SECONDS = 100 * 24 * 60 * 60, MAX_ADDRESSES = 16 };

/* A process that a launcher has started is one of many already, and starts no more. */
static bool is_in_allocation(void)
{
    static const char *const variables[] = {"SLURM_JOB_ID",
                                            "PBS_JOBID",
                                            "LSB_JOBID",
                                            "PE_HOSTFILE",
                                            "OAR_JOB_ID",
                                            "HYDRA_HOST_FILE",
                                            "OMPI_MCA_orte_default_hostfile",
                                            "PRTE_MCA_prte_default_hostfile"};

    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (getenv(variables[i]))
            return !getenv("PMI_RANK") && !getenv("PMIX_RANK");
    return false;
}

/* It looks into the words too, for the sake of sh -c. */
bool reach_is_needed(const struct options *options)
{
    bool is_needed = options->listen || is_in_allocation(), has_mpirun = false;

    for (char **operand = options->operands; !is_needed && *operand; operand++) {
        char *copy = strdup(*operand), *rest = copy;

        for (const char *word; (word = strsep(&rest, " \t\n;&|()"));) {
            has_mpirun |= launcher_is_mpirun(basename(word));
            is_needed |= !strcmp(basename(word), "srun") ||
                         (has_mpirun && launcher_option_names_hosts(word));
        }
        free(copy);
    }
    return is_needed;
}

static int ask(const struct site *site, struct request request, size_t width, struct reply *reply,
               struct error *err)
{
    request.servlet = "RGMAService";
    request.patience = JOB_SERVER_PATIENCE;

    int status = request_send(&request, site, -1, reply, err);
    request_free(&request);
    return status < 0 || !width ? status
           : reply_rows(reply, width, SIZE_MAX, err) == 1
               ? 0
               : error_set(err, "the server's answer has the wrong form");
}

struct addresses {
    char urls[MAX_ADDRESSES][NI_MAXHOST + 40];
};

/* IPv4 first, and loopback last, for a container that shares nothing else. */
static void list_own_addresses(struct ticket *ticket, struct addresses *room, const char *port)
{
    struct ifaddrs *all = NULL;

    getifaddrs(&all);
    for (int turn = 0; turn < 3; turn++) {
        for (const struct ifaddrs *one = all; one && ticket->urls.count < MAX_ADDRESSES;
             one = one->ifa_next) {
            int family = one->ifa_addr ? one->ifa_addr->sa_family : AF_UNSPEC;
            char host[NI_MAXHOST], *url = room->urls[ticket->urls.count];

            if (family != (turn == 1 ? AF_INET6 : AF_INET) || !(one->ifa_flags & IFF_UP) ||
                !(one->ifa_flags & IFF_LOOPBACK) == (turn == 2) ||
                getnameinfo(one->ifa_addr, sizeof(struct sockaddr_in6), host, sizeof host, NULL, 0,
                            NI_NUMERICHOST) ||
                strchr(host, '%'))
                continue;
            snprintf(url, sizeof *room->urls,
                     turn == 1 ? "https://[%s]:%s/R-GMA" : "https://%s:%s/R-GMA", host, port);
            if (!ARRAY_PUSH(ticket->urls, url))
                break;
        }
    }
    freeifaddrs(all);
}

/* A server that is reached by its socket says where else it listens, and by which key to know it.
 */
static int find_endpoint(struct ticket *ticket, const struct site *site, const char *listen,
                         struct addresses *room, struct reply *reply, struct error *err)
{
    if (ask(site, (struct request){.operation = "getEndpoint"}, 3, reply, err) < 0)
        return -1;
    ticket->pin = reply->cells.items[2];
    if (ticket->is_private && (!listen || *listen == ':')) {
        list_own_addresses(ticket, room, reply->cells.items[1]);
        return 0;
    }
    return ARRAY_PUSH(ticket->urls, reply->cells.items[0]) ? 0 : error_no_memory(err);
}

static int find_token(struct reach *reach, struct ticket *ticket, struct reply *reply,
                      struct error *err)
{
    struct request request = {.operation = "createToken"};

    if (*reach->site->token) {
        ticket->token = reach->site->token;
        return 0;
    }
    request_add_text(&request, "label", "for a traced job");
    request_add_number(&request, "lifetimeSec", TOKEN_SECONDS);
    if (ask(reach->site, request, 2, reply, err) < 0)
        return -1;
    number_parse(reply->cells.items[0], 1, INT64_MAX, &reach->token_id);
    ticket->token = reply->cells.items[1];
    return 0;
}

void reach_prepare(struct reach *reach, const struct ticket *home, const struct site *site,
                   bool answers, const char *listen)
{
    struct ticket ticket = *home;
    struct reply endpoint = {0}, token = {0};
    struct addresses room;
    struct error err;
    bool is_local = ticket_is_local(home);

    reach->site = site;
    ticket.is_home = false;
    ticket.urls = (text_list){0};
    ticket.ca_folder = site->ca_folder;
    if (answers &&
        ((is_local && find_endpoint(&ticket, site, listen, &room, &endpoint, &err) < 0) ||
         find_token(reach, &ticket, &token, &err) < 0))
        log_line("warning: other hosts may have to spool: %s", err.message);
    reach->ticket.failed = !is_local && !ARRAY_PUSH(ticket.urls, site->url);
    ticket_write(&ticket, &reach->ticket);
    free((void *)ticket.urls.items);
    reply_free(&endpoint);
    reply_free(&token);
}

void reach_end(struct reach *reach)
{
    struct request request = {.operation = "revokeToken"};
    struct reply reply = {0};

    if (reach->token_id) {
        request_add_number(&request, "tokenId", reach->token_id);
        ask(reach->site, request, 0, &reply, &(struct error){0});
    }
    reply_free(&reply);
    buffer_free(&reach->ticket);
}
