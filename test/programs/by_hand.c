/* Programs that use grmtrace.h in the ways that test/system/recorder.sh checks. */
#include "test/programs/cases.h"

#include <errno.h>
#include <grmtrace.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static void *make_blocks(void *count)
{
    for (long i = 0; i < *(long *)count; i++) {
        GRM_BEGIN("work");
        GRM_END();
    }
    return NULL;
}

static void run_threads(int count, long blocks)
{
    pthread_t threads[4];

    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, make_blocks, &blocks) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void flood(void)
{
    run_threads(4, amount);
}

static void short_threads(void)
{
    for (long i = 0; i < amount; i += 2)
        run_threads(2, 1);
}

static void killed(void)
{
    GRM_BEGIN("doomed");
    make_blocks(&amount);
    GRM_MARK("last words");
    raise(SIGKILL);
}

static void forks(void)
{
    int status;

    grmtrace_set_rank(0);
    GRM_BEGIN("parent");
    GRM_SEND(1, 5, 100);
    if (fork() == 0) {
        grmtrace_set_rank(1);
        GRM_RECEIVE(0, 5, 100);
        make_blocks(&(long){3});
        exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    REQUIRE(wait(&status) < 0 && errno == ECHILD);
    closefrom(3);
    errno = EDOM;
    make_blocks(&(long){100000});
    REQUIRE(errno == EDOM);
    GRM_END();
}

static void replaced(void)
{
    GRM_MARK("before");
    REQUIRE(WEXITSTATUS(system("exit 7")) == 7);
    execl("/proc/self/exe", "again", "flood", "1", NULL);
}

static void no_descriptors(void)
{
    while (dup(STDERR_FILENO) >= 0)
        continue;
    make_blocks(&(long){1000});
    puts("done");
}

static volatile sig_atomic_t alarms;

static void on_alarm(int)
{
    GRM_MARK("alarm");
    alarms++;
}

static void signals(void)
{
    long blocks = 0;

    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
    for (; alarms < 500; blocks++)
        make_blocks(&(long){1});
    signal(SIGALRM, SIG_IGN);
    printf("%d,%ld\n", alarms, blocks);
}

/* Makes a block of each line of input, and says so. A line of "flood" makes many. */
static void echo(void)
{
    char *line = NULL;

    for (size_t size; getline(&line, &size, stdin) > 0; fflush(stdout)) {
        line[strcspn(line, "\n")] = '\0';
        if (!strcmp(line, "flood"))
            make_blocks(&amount);
        GRM_BEGIN(line);
        usleep(2000);
        GRM_END();
        puts(line);
    }
    free(line);
}

static void paused(void)
{
    GRM_BEGIN("before");
    grmtrace_pause();
    GRM_END();
    GRM_BEGIN("hidden");
    GRM_MARK("hidden");
    GRM_ROW("Hidden(n)", 1);
    grmtrace_set_rank(0);
    GRM_SEND(0, 1, 2);
    grmtrace_resume();
    {
        GRM_SCOPE("inside");
        GRM_RECEIVE(0, 1, 2);
    }
    GRM_END();
    GRM_BEGIN("after");
    GRM_END();
}

/* It waits for a line before its first row, and for the end of its input after the last. */
static void rows(void)
{
    char long_text[2000] = "";

    GRM_MARK("ready");
    getchar();
    for (long i = 0; i < amount; i++) {
        GRM_ROW("Step(iteration, residual)", i, 1.0 / (double)(i + 1));
        if (i % 1000 == 0)
            GRM_ROW("Note(text, big)", i ? "it's <b>" : NULL, INT64_MAX - i);
    }
    GRM_ROW("note(Big, extra, text)", 1, __builtin_nan(""), 5);
    GRM_ROW("Long(text, after)", (char *)memset(long_text, 'x', sizeof long_text - 1), 7);
    GRM_ROW("Event(n)", 1);
    GRM_ROW("Short(a, b)", 1);
    GRM_ROW("Clash(Rank)", 1);
    while (getchar() != EOF)
        continue;
}

int main(int argc, char **argv)
{
    run_case((struct named_case[]){CASE(flood),
                                   CASE(short_threads),
                                   CASE(killed),
                                   CASE(forks),
                                   CASE(signals),
                                   CASE(echo),
                                   CASE(replaced),
                                   CASE(no_descriptors),
                                   CASE(paused),
                                   CASE(rows),
                                   {0}},
             argc, argv);
    return 0;
}
