/* SELECT and INSERT. */
#include "cli/calls.h"
#include "cli/commands/commands.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/producers.h"
#include "librgma/subscriber.h"

/* A pop comes back this often, so that a pipe which was closed meanwhile is noticed. */
enum { WAIT_MS = 500 };

static int open_query(struct invocation *call, enum query_type type, struct subscriber *subscriber)
{
    struct session *session = call->session;
    struct request creation = subscriber_creation((struct subscriber_query){
        type, &call->text, 1, session->interval_seconds, session->timeout_seconds, 0});

    request_add_text(&creation, "vdbName", session->vdb);
    if (session->directed_to.size)
        request_add_text(&creation, "producerConnections", buffer_text(&session->directed_to));
    return subscriber_open(subscriber, NULL, creation, &call->err);
}

static int print_reply(struct subscriber *subscriber, struct printer *printer, bool *cut_short,
                       struct error *err)
{
    frame_list frames = {0};
    const char *warning = NULL;
    int status = subscriber_pop(subscriber, WAIT_MS, &frames, &warning, err);

    for (size_t i = 0; status == 0 && i < frames.count; i++)
        status = printer_add(printer, frames.items[i], err);
    if (warning && !interrupt_pending()) {
        complain("Warning: %s", warning);
        *cut_short |= strstr(warning, WARNING_ABORTED) != NULL;
    }
    frame_list_free(&frames);
    return status;
}

static int print_rows(struct invocation *call, struct subscriber *subscriber)
{
    struct printer printer = {call->session->format, .out = stdout};
    struct error later;
    bool cut_short = false;
    int status = 0;

    interrupt_aborts(&subscriber->remote);
    while (status == 0 && !subscriber->ended && !interrupt_pending() && !output_is_closed())
        status = print_reply(subscriber, &printer, &cut_short, &call->err);
    interrupt_aborts(NULL);
    status |= printer_finish(&printer, status < 0 ? &later : &call->err);
    if (output_is_closed()) {
        call->session->leaving = true;
        return 0;
    }
    return status == 0 && cut_short
               ? error_set(
                     &call->err,
                     "the query timed out; \"set timeout\" allows it longer, up to the server's limit")
               : status;
}

int run_select(struct invocation *call)
{
    struct subscriber subscriber = {0};
    int status = open_query(call, call->session->query_type, &subscriber);

    if (status < 0 && !call->session->query_type_chosen &&
        strstr(call->err.message, NO_LATEST_ROWS)) {
        subscriber_free(&subscriber);
        subscriber = (struct subscriber){0};
        status = open_query(call, QUERY_HISTORY, &subscriber);
    }
    if (status == 0) {
        status = print_rows(call, &subscriber);
        remote_end(&subscriber.remote, "close", &(struct error){0});
    }
    subscriber_free(&subscriber);
    return status;
}

int run_insert(struct invocation *call)
{
    struct producer_plan *plan = &call->session->primary;
    struct table_name table;

    if (token_expect(&call->rest, "INTO", &call->err) < 0 || invocation_table(call, &table) < 0 ||
        !plan_outlet(plan, table.full, &call->err))
        return -1;

    struct remote *remote = &plan->publisher->remote;
    struct request request =
        call_request(NULL, "insert", WITH("vdbName", call->session->vdb, "insert", call->text));
    int status = remote_call(remote, request, NULL, &call->err);
    request_free(&request);
    return status;
}
