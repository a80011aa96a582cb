#include "grm/merge/hosts.h"

/* Live output goes on without a host that has fallen this far behind the others. */
#define SILENT_HOST (2 * SECOND)
/* What is taken for the error of a clock that was never compared, as NTP would keep it. */
#define UNSAMPLED_ERROR (25 * MILLISECOND)
/* Far beyond any true one, and small enough that no sum of times overflows. */
#define MAX_TIME (INT64_MAX / 4)

struct trace_host *hosts_obtain(struct trace *trace, int64_t monitor)
{
    size_t known = trace->hosts.count;
    struct trace_host *host = map_obtain(&trace->hosts, &monitor, sizeof monitor, sizeof *host);

    if (host && trace->hosts.count > known)
        *host = (struct trace_host){
            .own = {INT64_MAX, NONE, NONE, NONE, INT64_MAX}, .watermark = NONE, .gap = INT64_MAX};
    return host;
}

static int64_t integer_of(const struct trace *trace, size_t column, size_t row)
{
    return integer_or_none(batch_value(&trace->batch, column, row));
}

bool hosts_note_clock(struct trace *trace, size_t row)
{
    struct trace_host *host = hosts_obtain(trace, integer_of(trace, Clock_Monitor, row));
    struct clock_sample sample = {integer_of(trace, Clock_SampleNs, row),
                                  integer_of(trace, Clock_OffsetNs, row),
                                  integer_of(trace, Clock_ErrorNs, row)};

    if (!host)
        return false;
    host->own.watermark = MAX(host->own.watermark, integer_of(trace, Clock_WatermarkNs, row));
    host->is_running = integer_of(trace, Clock_Running, row) > 0;
    host->is_on_request = integer_of(trace, Clock_Collected, row) != NONE;
    host->is_exact |= sample.error == 0;
    trace->is_on_request |= host->is_on_request;
    return sample.error <= 0 || sample.error > MAX_TIME / 4 || sample.time < 0 ||
           sample.time > MAX_TIME || sample.offset < -MAX_TIME || sample.offset > MAX_TIME ||
           ARRAY_PUSH(host->clock.samples, sample);
}

static int64_t error_of(const struct trace_host *host)
{
    return host->is_exact ? 0 : host->clock.samples.count ? host->clock.error : NONE;
}

/* In a trace, Clock has the fit and not the last sample. */
static void show_fits(struct trace *trace)
{
    MAP_EACH (struct latest_row, row, &trace->latest[TABLE_Clock].rows) {
        int64_t monitor = integer_or_none(row->values[Clock_Monitor]);
        const struct trace_host *host = map_find(&trace->hosts, &monitor, sizeof monitor);

        if (!host || !host->clock.samples.count)
            continue;

        int64_t time = host->clock.samples.items[host->clock.samples.count - 1].time;
        row->values[Clock_SampleNs] = value_integer(time);
        row->values[Clock_OffsetNs] = value_integer(host_correct(host, time) - time);
        row->values[Clock_ErrorNs] = value_integer(host->clock.error);
        row->values[Clock_Drift] = value_real(host->clock.drift);
    }
}

static void move_watermark(struct trace *trace)
{
    int64_t newest = NONE;

    MAP_EACH (struct trace_host, host, &trace->hosts)
        newest = MAX(newest, host->watermark);
    trace->last_news = MAX(trace->last_news, newest);
    trace->watermark = newest;
    MAP_EACH (struct trace_host, host, &trace->hosts)
        if (host->is_running &&
            (host->is_on_request || (uint64_t)newest - (uint64_t)host->watermark <= SILENT_HOST))
            trace->watermark = MIN(trace->watermark, host->watermark);
}

int hosts_settle(struct trace *trace, struct error *err)
{
    size_t with_events = 0;
    int64_t worst = 0;

    MAP_EACH (struct trace_host, host, &trace->hosts) {
        bool has_events = host->own.last_event != NONE;

        if (!clock_fit_update(&host->clock, host->own.first_event, host->own.settled))
            return error_no_memory(err);
        host->own.settled = host->own.last_event;
        host->watermark = host_correct(host, host->own.watermark);
        host->gap = host->own.gap == INT64_MAX ? INT64_MAX : host_correct(host, host->own.gap);
        trace->last_event = MAX(trace->last_event, host_correct(host, host->own.last_event));
        trace->corrects_clocks |= host->clock.knots.count > 0;
        with_events += has_events;
        if (has_events)
            worst = MAX(worst, error_of(host) == NONE ? UNSAMPLED_ERROR : error_of(host));
    }
    trace->clock_error = with_events > 1 ? worst : 0;
    MAP_EACH (struct trace_process, process, &trace->processes) {
        process->start = host_correct(process->monitor, process->own_start);
        process->end = host_correct(process->monitor, process->own_end);
        trace->last_news = MAX(trace->last_news, process->end);
    }
    trace->last_news = MAX(trace->last_news, trace->last_event);
    show_fits(trace);
    move_watermark(trace);
    return 0;
}

void hosts_free(struct trace *trace)
{
    MAP_EACH (struct trace_host, host, &trace->hosts)
        clock_fit_free(&host->clock);
    map_free(&trace->hosts);
}

bool trace_is_silent(const struct trace *trace, const struct trace_process *process)
{
    int64_t heard = process->monitor && process->monitor->watermark != NONE
                        ? process->monitor->watermark
                        : trace->last_news;

    return process->end == NONE &&
           heard < (trace->finished ? trace->last_news : MAX(clock_wall(), trace->last_news)) -
                       SILENT_HOST;
}
