#include "test/support/server.h"

#include "common/base/file.h"
#include "test/support/check.h"

#include <ftw.h>
#include <libpq-fe.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX], database[64];
static pid_t pid;
static FILE *log_stream;

void server_run(const char *const *options)
{
    char program[PATH_MAX], line[2 * PATH_MAX];
    const char *argv[32] = {program, "--data", folder};
    size_t count = 3;
    int ends[2];

    OK(file_installed(program, "../bin/rgmad", &failure));
    if (*database) {
        argv[count++] = "--stores-in-postgres";
        argv[count++] = "--postgres";
        argv[count++] = database;
    }
    while (options && *options)
        argv[count++] = *options++;
    CHECK(pipe(ends) == 0);
    if (!(pid = fork())) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDERR_FILENO);
        execv(program, (char **)argv);
        _exit(127);
    }
    close(ends[1]);
    log_stream = MADE(fdopen(ends[0], "r"));
    assert_contains(fgets(line, sizeof line, log_stream), "listening on");
    snprintf(line, sizeof line, "unix:%s/rgmad.sock", folder);
    setenv("RGMA_URL", line, true);
}

void server_end(int signal_number)
{
    char line[1000];
    int status;

    kill(pid, signal_number);
    while (fgets(line, sizeof line, log_stream))
        printf("# %s", line);
    fclose(log_stream);
    CHECK(waitpid(pid, &status, 0) == pid);
    assert_int_equal(status, signal_number == SIGKILL ? SIGKILL : 0);
}

static void create_database(const char *name)
{
    PGconn *connection = PQconnectdb("");
    char sql[64];

    snprintf(sql, sizeof sql, "CREATE DATABASE \"%.20s\"", name);
    snprintf(database, sizeof database, "dbname=%.20s", name);

    PGresult *result = PQexec(connection, sql);
    assert_string_equal(PQresultErrorMessage(result), "");
    PQclear(result);
    PQfinish(connection);
}

int server_set_up(void **)
{
    snprintf(folder, sizeof folder, "%s/rgmad-XXXXXX", file_temporary_folder());
    CHECK(mkdtemp(folder));
    if (getenv("TEST_POSTGRES"))
        create_database(strrchr(folder, '/') + 1);
    server_run(NULL);
    return 0;
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

int server_tear_down(void **)
{
    server_end(SIGTERM);
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
