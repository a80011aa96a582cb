/* Secondary and on-demand producers: once their tables are declared, the server does the work. */
#include "librgma/api/handle.h"

/* Takes over `creation`. */
static void *create(struct request creation, RGMAException **exception)
{
    struct remote *remote = calloc(1, sizeof *remote);
    struct error err;

    if (!remote) {
        request_free(&creation);
        exception_report(exception, error_no_memory(&err), &err);
        return NULL;
    }
    remote->works_alone = true;

    int status = remote_create(remote, NULL, creation, &err);
    exception_report(exception, status, &err);
    if (status == 0)
        return remote;
    remote_free(remote);
    free(remote);
    return NULL;
}

static void declare(void *producer, struct request declaration, RGMAException **exception)
{
    struct error err;

    if (handle_enter(producer, exception))
        handle_leave(producer, remote_declare(producer, declaration, &err), &err, exception);
    else
        request_free(&declaration);
}

static void end(void *producer, const char *operation, RGMAException **exception)
{
    if (handle_end(producer, operation, exception)) {
        remote_free(producer);
        free(producer);
    }
}

RGMASecondaryProducer *RGMASecondaryProducer_create(RGMAStorageType storageType, char *logicalName,
                                                    RGMASupportedQueries supportedQueries,
                                                    RGMAException **exception)
{
    struct producer_terms terms = {.secondary = true};
    struct error err;

    if (handle_read_terms(&terms, storageType, logicalName, supportedQueries, &err) == 0)
        return create(producer_creation(terms), exception);
    exception_report(exception, -1, &err);
    return NULL;
}

void RGMASecondaryProducer_declareTable(RGMASecondaryProducer *producer, const char *name,
                                        const char *predicate, int historyRetention,
                                        RGMAException **exception)
{
    struct request declaration = producer_declaration(name, predicate);

    request_add_number(&declaration, "hrpSec", historyRetention);
    declare(producer, declaration, exception);
}

RGMAResourceEndpoint *RGMASecondaryProducer_getResourceEndpoint(RGMASecondaryProducer *producer,
                                                                RGMAException **exception)
{
    return handle_endpoint(producer, exception);
}

int RGMASecondaryProducer_getResourceId(RGMASecondaryProducer *producer, RGMAException **exception)
{
    return handle_check(producer, exception) ? ((struct remote *)producer)->id : 0;
}

void RGMASecondaryProducer_showSignOfLife(RGMASecondaryProducer *producer,
                                          RGMAException **exception)
{
    struct error err;

    if (handle_check(producer, exception))
        exception_report(
            exception,
            remote_signal_or_restore((struct remote *)producer, "showSignOfLife", NULL, &err),
            &err);
}

int RGMASecondaryProducer_staticShowSignOfLife(int resourceId, RGMAException **exception)
{
    struct request request = {"SecondaryProducerServlet", .operation = "showSignOfLife"};
    struct reply reply = {0};
    struct error err;

    request_add_number(&request, "connectionId", resourceId);

    int status = request_send_once(&request, &reply, &err);
    reply_free(&reply);
    exception_report(exception, status < 0 && err.kind != ERROR_UNKNOWN_RESOURCE, &err);
    return status == 0;
}

void RGMASecondaryProducer_close(RGMASecondaryProducer *producer, RGMAException **exception)
{
    end(producer, "close", exception);
}

void RGMASecondaryProducer_destroy(RGMASecondaryProducer *producer, RGMAException **exception)
{
    end(producer, "destroy", exception);
}

RGMAOnDemandProducer *RGMAOnDemandProducer_create(const char *hostName, int port,
                                                  RGMAException **exception)
{
    struct request creation = {"OnDemandProducerServlet", .operation = "createOnDemandProducer"};

    request_add_text(&creation, "hostName", hostName);
    request_add_number(&creation, "port", port);
    return create(creation, exception);
}

void RGMAOnDemandProducer_declareTable(RGMAOnDemandProducer *producer, const char *name,
                                       const char *predicate, RGMAException **exception)
{
    declare(producer, producer_declaration(name, predicate), exception);
}

RGMAResourceEndpoint *RGMAOnDemandProducer_getResourceEndpoint(RGMAOnDemandProducer *producer,
                                                               RGMAException **exception)
{
    return handle_endpoint(producer, exception);
}

void RGMAOnDemandProducer_close(RGMAOnDemandProducer *producer, RGMAException **exception)
{
    end(producer, "close", exception);
}

void RGMAOnDemandProducer_destroy(RGMAOnDemandProducer *producer, RGMAException **exception)
{
    end(producer, "destroy", exception);
}
