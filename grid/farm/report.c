/* A farm's rows of grid.Work and grid.Task, and its look-out for a row of grid.Cancel. What is
 * running is shown again and again; what has ended is published once, and stays. */
#include "common/base/log.h"
#include "common/base/random.h"
#include "grid/farm/inner.h"
#include "grid/link/board.h"
#include "grid/task/child.h"

#include <signal.h>
#include <stdio.h>

#define TICK (250 * MILLISECOND)
enum { KEPT_SECONDS = 3600, TICKS_TO_REFRESH = 8, TICKS_TO_LOOK = 2 };

static struct {
    char work[12], reason[sizeof(struct error)];
    int64_t submitted, ticks;
    size_t counts[3];
    struct board live, ended;
} report;

static struct value moment(int64_t time)
{
    return time ? value_timestamp(time / MICROSECOND) : value_null();
}

static void add_task(struct board *board, const struct task *task, int64_t ended,
                     struct value status)
{
    board_add(board, "grid.Task",
              ROW(value_text(board->member->subject), value_text(report.work),
                  value_integer(task->computation), value_integer(task->number),
                  value_integer(task->attempts), value_text(task->host), moment(task->started),
                  moment(ended), status),
              &(struct error){});
}

static void show_work(struct board *board, const char *state, const char *reason)
{
    struct error err;

    board_add(board, "grid.Work",
              ROW(value_text(board->member->subject), value_text(report.work),
                  value_text(farm.terms->command), value_text(state),
                  value_integer((int64_t)farm.waiting_count),
                  value_integer((int64_t)farm.running_count),
                  value_integer((int64_t)farm.succeeded), value_integer((int64_t)farm.failed),
                  value_text(reason), moment(report.submitted)),
              &err);
    board_show(board, &err);
}

void report_end_of(const struct task *task, int status)
{
    if (task->started)
        add_task(&report.ended, task, clock_wall(), value_integer(status));
}

static void cancel(void *, const struct value *)
{
    log_line("the work %s was cancelled", report.work);
    loop_stop(EXIT_SIGNALLED + SIGTERM);
}

static void tick(void *)
{
    const char *reason = crew_reason();
    size_t counts[] = {farm.waiting_count, farm.running_count, farm.succeeded + farm.failed};
    bool has_news = strcmp(report.reason, reason ? reason : "") != 0;

    if (has_news && reason)
        log_line("waiting: %s", reason);
    snprintf(report.reason, sizeof report.reason, "%s", reason ? reason : "");
    if (has_news || memcmp(counts, report.counts, sizeof counts) != 0 ||
        report.ticks % TICKS_TO_REFRESH == 0) {
        memcpy(report.counts, counts, sizeof counts);
        LIST_EACH (struct task, task, &farm.running, in_state)
            add_task(&report.live, task, 0, value_null());
        show_work(&report.live, reason ? "waiting" : "running", reason);
        board_show(&report.ended, &(struct error){});
    }
    if (report.ticks++ % TICKS_TO_LOOK == 0)
        member_ask(farm.terms->member, true, cancel, NULL, &(struct error){},
                   "SELECT 1 FROM grid.Cancel WHERE Owner = ? AND Work = ?",
                   farm.terms->member->subject, report.work);
}

const char *report_start(struct error *err)
{
    snprintf(report.work, sizeof report.work, "%08x", (uint32_t)random_number());
    report.submitted = clock_wall();
    report.live = (struct board){farm.terms->member, .latest_seconds = LIVE_SECONDS};
    report.ended = (struct board){farm.terms->member, KEPT_SECONDS, .latest_seconds = KEPT_SECONDS};
    return loop_every(TICK, tick, NULL, err) < 0 ? NULL : report.work;
}

void report_stop(bool is_cancelled)
{
    show_work(&report.ended, is_cancelled ? "cancelled" : farm.failed ? "failed" : "done", NULL);
    board_close(&report.ended, true);
    board_close(&report.live, false);
}
