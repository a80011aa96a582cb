/* Has the programs that start processes on other hosts pass the tracing on, whatever else the user
 * tells them to pass. MPICH's launcher passes everything by itself. */
#include "grm/preload/launchers.h"

#include "common/base/clock.h"
#include "grm/mpi/names.h"
#include "grm/trace/arena.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIST "mca_base_env_list"
#define PATTERNS "PMIX_MCA_pmdl_ompi_include_envars"
#define PRELOAD "LD_PRELOAD"
#define PRELOAD_STEM "libgrm-preload"
#define OTHERS \
    "ASAN_OPTIONS,GRM_JOB," MONITOR_VARIABLE "," MONITOR_PROGRAM_VARIABLE "," TICKET_VARIABLE

static bool starts_with(const char *text, const char *start)
{
    return !strncmp(text, start, strlen(start));
}

/* The word stays as it is if memory has run out. */
static void insert(char **word, size_t at, const char *separator, const char *addition)
{
    char *longer;

    if (addition &&
        asprintf(&longer, "%.*s%s%s%s", (int)at, *word, separator, addition, *word + at) >= 0)
        *word = longer;
}

static void append(char **word, const char *separator, const char *addition)
{
    insert(word, strlen(*word), separator, addition);
}

/* `skip` is the size of what comes before the list. */
static void amend_exports(char **word, size_t skip)
{
    const char *list = *word + skip, *own = strstr(list, PRELOAD "=");
    bool has_all = !strncasecmp(list, "ALL", 3) && strchr(",", list[3]);

    if (!strcasecmp(list, "NONE"))
        *word = skip ? "--export=" PRELOAD "," OTHERS : PRELOAD "," OTHERS;
    else if (own && (own == list || own[-1] == ','))
        insert(word, (size_t)(own - *word) + strcspn(own, ","), ":", getenv(PRELOAD));
    else if (!has_all)
        append(word, ",", PRELOAD);
    if (!has_all && strcasecmp(list, "NONE") != 0)
        append(word, ",", OTHERS);
}

static bool is_program(const char *word)
{
    char path[PATH_MAX];

    for (const char *folder = getenv("PATH"); !strchr(word, '/') && folder;
         folder = strchr(folder, ':')) {
        folder += *folder == ':';
        snprintf(path, sizeof path, "%.*s/%s", (int)strcspn(folder, ":"), folder, word);
        if (access(path, X_OK) == 0)
            return true;
    }
    return strchr(word, '/') && access(word, X_OK) == 0;
}

/* What comes after the program is its own. */
static bool is_option_of_srun(char **word)
{
    const char *before = word[-1];

    if (**word == '-')
        return strcmp(*word, "--") != 0;
    if (*before != '-' || strchr(before, '='))
        return false;
    if (before[1] != '-')
        return before[1] && !before[2] && strchr("AbBcCdDeFGiJLmMnNopqrStTwx", before[1]);
    return starts_with(before, "--partition") || starts_with(before, "--job-name") ||
           starts_with(before, "--chdir") || !is_program(*word);
}

static void amend_srun(char **argv)
{
    char *usual = getenv("SLURM_EXPORT_ENV");

    if (usual) {
        amend_exports(&usual, 0);
        setenv("SLURM_EXPORT_ENV", usual, true);
    }
    for (char **word = argv + 1; *word && is_option_of_srun(word); word++) {
        if (starts_with(*word, "--export="))
            amend_exports(word, strlen("--export="));
        else if (!strcmp(*word, "--export") && word[1])
            amend_exports(++word, 0);
    }
}

static void take_list_from(const char *folder, const char *name)
{
    char path[PATH_MAX], line[4096], value[sizeof line];

    snprintf(path, sizeof path, "%s/%s", folder ? folder : "", name);

    FILE *file = fopen(path, "re");
    while (file && fgets(line, sizeof line, file))
        if (sscanf(line, " " LIST " = %4095[^\n]", value) == 1)
            setenv("OMPI_MCA_" LIST, value, false);
    if (file)
        fclose(file);
}

/* Open MPI refuses to mix -x, which our file of options has, with its list of variables. Returns
 * whether the user or the site has such a list. */
static bool amend_list(char **argv)
{
    char names[] = PRELOAD "," OTHERS, program[PATH_MAX];

    for (char *comma = names; (comma = strchr(comma, ','));)
        *comma = ';';
    for (char **word = argv + 1; *word && word[1]; word++) {
        if (!strcmp(*word, LIST)) {
            append(word + 1, ";", names);
            return true;
        }
    }
    take_list_from(getenv("HOME"), ".openmpi/mca-params.conf");
    take_list_from("/etc/openmpi", "openmpi-mca-params.conf");
    if (realpath("/proc/self/exe", program))
        take_list_from(dirname(program), "../etc/openmpi-mca-params.conf");

    char *list = getenv("OMPI_MCA_" LIST);
    if (list) {
        append(&list, ";", names);
        setenv("OMPI_MCA_" LIST, list, true);
    }
    return list;
}

/* A later Open MPI ignores our file of options, but its PMIx passes on what matches these. */
static void amend_patterns(void)
{
    char *patterns = getenv(PATTERNS);

    patterns = patterns ? patterns : "OMPI_*,OPAL_*";
    append(&patterns, ",", PRELOAD "," OTHERS);
    setenv(PATTERNS, patterns, true);
}

static void amend_mpirun(char **argv)
{
    char *files = getenv(OPENMPI_OPTIONS_VARIABLE),
         *before_ours = files ? strrchr(files, ',') : NULL;

    if (getenv(TICKET_VARIABLE))
        amend_patterns();
    if (getenv(TICKET_VARIABLE) && amend_list(argv)) {
        if (before_ours)
            *before_ours = '\0';
        else
            unsetenv(OPENMPI_OPTIONS_VARIABLE);
        files = NULL;
    }
    for (char **word = argv + 1; *word && word[1]; word++) {
        if (!strcmp(*word, "-x") && starts_with(word[1], PRELOAD "="))
            append(word + 1, ":", getenv(PRELOAD));
        else if (!strcmp(*word, "-tune") || !strcmp(*word, "--tune"))
            append(word + 1, ",", files);
    }
}

/* Open MPI 4 lacks the calls of MPI 4, and a program that looks for them must not find ours. Its
 * launcher is the last to have ORTE. */
static void hide_mpi_4(void)
{
    char *list = getenv(PRELOAD), *own = list ? strstr(list, PRELOAD_STEM ".so") : NULL;

    if (own && dlsym(RTLD_DEFAULT, "orte_init")) {
        insert(&list, (size_t)(own - list) + strlen(PRELOAD_STEM), "-", "mpi3");
        setenv(PRELOAD, list, true);
    }
    dlerror();
}

/* MPICH's launcher gives its processes no name for their world. */
static void name_world(void)
{
    char name[40];

    snprintf(name, sizeof name, "%d-%lld", getpid(), (long long)clock_wall());
    setenv(WORLD_VARIABLE, name, true);
}

/* grm cannot see what a script is going to run. */
static void warn_of_other_hosts(const char *name)
{
    dprintf(
        STDERR_FILENO,
        "grm: what %s starts on other hosts is not traced; for that, add --listen to grm's options\n",
        name);
}

/* glibc gives a constructor the arguments that main() will get. */
__attribute__((constructor)) static void prepare_launcher(int argc, char **argv)
{
    const char *name = program_invocation_short_name;
    bool is_srun = !strcmp(name, "srun"), names_hosts = is_srun;

    if (!argc || !getenv(MONITOR_VARIABLE) || (!is_srun && !launcher_is_mpirun(name)))
        return;
    for (char **word = argv + 1; !is_srun && *word && !is_program(*word); word++)
        names_hosts |= launcher_option_names_hosts(*word);
    if (names_hosts && !getenv(TICKET_VARIABLE))
        warn_of_other_hosts(name);
    if (!is_srun) {
        name_world();
        hide_mpi_4();
        amend_mpirun(argv);
    } else if (getenv(TICKET_VARIABLE)) {
        amend_srun(argv);
    }
}
