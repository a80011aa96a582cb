#include "server/canvass.h"

#include "common/base/clock.h"

#define PATIENCE (2 * SECOND)

struct question {
    const struct request *request;
    const struct site *site;
    pthread_t thread;
    bool is_asked, is_answered;
    struct reply reply;
};

static void *ask(void *context)
{
    struct question *question = context;

    question->is_answered = request_send(question->request, question->site, -1, &question->reply,
                                         &(struct error){0}) == 0;
    return NULL;
}

static void take_answer(struct question *question, size_t width, struct tuples *tuples,
                        struct buffer *warning)
{
    if (question->is_asked)
        pthread_join(question->thread, NULL);
    if (question->is_answered && question->reply.cells.count % width == 0)
        for (size_t i = 0; i < question->reply.cells.count; i++)
            tuples_add_text(tuples, question->reply.cells.items[i]);
    else
        buffer_printf(warning, "%sThe server %s does not answer - results may be incomplete",
                      warning->size ? "; " : "", question->site->url);
    reply_free(&question->reply);
}

int canvass(struct federation *federation, const struct relation *relation, struct request request,
            size_t width, struct tuples *tuples, struct error *err)
{
    peer_list peers = {0};
    ARRAY(struct question) questions = {0};
    struct buffer warning = {0};
    int status = federation_peers(federation, relation, &peers, err);

    request.patience = PATIENCE;
    for (size_t i = 0; status == 0 && i < peers.count; i++)
        if (peers.items[i].may_offer &&
            !ARRAY_PUSH(questions, (struct question){&request, .site = peers.items[i].site}))
            status = error_no_memory(err);
    for (size_t i = 0; i < questions.count; i++)
        questions.items[i].is_asked =
            !pthread_create(&questions.items[i].thread, NULL, ask, &questions.items[i]);
    for (size_t i = 0; i < questions.count; i++)
        take_answer(&questions.items[i], width, tuples, &warning);
    if (warning.size)
        xml_append_text(&tuples->attributes, "m", buffer_text(&warning));
    buffer_free(&warning);
    request_free(&request);
    free(questions.items);
    free(peers.items);
    return status;
}
