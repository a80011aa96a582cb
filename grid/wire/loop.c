#include "grid/wire/loop.h"

#include "common/base/array.h"
#include "common/base/clock.h"

#include <signal.h>

static struct event_base *base;
static int stop_status = -1;

struct callback {
    loop_callback *call;
    void *context;
};

static void stop_for_signal(int number, short, void *)
{
    loop_stop(128 + number);
}

int loop_start(struct error *err)
{
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};

    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    if (!(base = event_base_new()))
        return error_system(err, "cannot make an event loop");
    for (size_t i = 0; i < COUNT_OF(stops); i++) {
        struct sigaction before;

        sigaction(stops[i], NULL, &before);
        if (before.sa_handler == SIG_IGN) /* as under nohup */
            continue;

        struct event *stop = evsignal_new(base, stops[i], stop_for_signal, NULL);
        if (!stop || event_add(stop, NULL) < 0)
            return error_no_memory(err);
    }
    return 0;
}

struct event_base *loop_base(void)
{
    return base;
}

int loop_run(void)
{
    while (stop_status < 0)
        event_base_loop(base, EVLOOP_ONCE);
    return stop_status;
}

void loop_stop(int status)
{
    if (stop_status < 0)
        stop_status = status;
    event_base_loopbreak(base);
}

static void call_back(int, short, void *context)
{
    const struct callback *callback = context;

    callback->call(callback->context);
}

static struct event *make_timer(short flags, struct callback callback, struct error *err)
{
    struct callback *kept = malloc(sizeof *kept);
    struct event *timer = kept ? event_new(base, -1, flags, call_back, kept) : NULL;

    if (timer) {
        *kept = callback;
    } else {
        free(kept);
        error_no_memory(err);
    }
    return timer;
}

int loop_every(int64_t period, loop_callback *call, void *context, struct error *err)
{
    struct event *timer = make_timer(EV_PERSIST, (struct callback){call, context}, err);

    if (timer)
        loop_soon(timer, period);
    return timer ? 0 : -1;
}

struct event *loop_timer(loop_callback *call, void *context, struct error *err)
{
    return make_timer(0, (struct callback){call, context}, err);
}

void loop_soon(struct event *timer, int64_t delay)
{
    if (!evtimer_pending(timer, NULL))
        event_add(timer, &(struct timeval){delay / SECOND, delay % SECOND / MICROSECOND});
}

bool loop_is_stopping(void)
{
    return stop_status >= 0;
}
