#include "grm/tables/calls.h"

#include "common/base/array.h"
#include "common/base/number.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

static bool matches(const char *name, const char *pattern)
{
    return name && fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

enum call_class call_class_of(const char *name)
{
    static const struct {
        const char *pattern;
        enum call_class class;
    } classes[] = {
        {"omp @(barrier|taskwait|taskgroup)", CALL_OPENMP_WAIT},
        {"MPI_Init?(_thread)", CALL_START},
        {"MPI_Finalize", CALL_FINISH},
        {"@(MPI_@(Send|Ssend|Rsend)?(_c)|pvm_@(send|psend|mcast))", CALL_SEND},
        {"MPI_@(I?([bsr])send|Bsend|Start?(all))?(_c)", CALL_START_SEND},
        {"MPI_I@(recv|mrecv|sendrecv*)?(_c)", CALL_POST},
        {"@(MPI_@(Recv|Mrecv|Sendrecv*)?(_c)|pvm_?([pt])recv)", CALL_RECEIVE},
        {"MPI_@(Probe|Mprobe)", CALL_PROBE},
        {"MPI_Wait*", CALL_WAIT},
        {"@(MPI_@(Test*|I?(m)probe|Request_get_status|Win_test|Parrived)|pvm_nrecv)", CALL_POLL},
        {"MPI_File_*", CALL_FILE},
        {"@(MPI|pvm)_?(I)@([Bb]@(arrier|cast)|[Rr]educe|[Aa]ll|[Ss]ca[nt]|[Ee]xscan|[Gg]ather|[Nn]"
         "eighbor)*",
         CALL_COLLECTIVE},
        {"@(MPI|pvm)_*", CALL_OTHER},
    };

    if (!name || (strncmp(name, "MPI_", 4) != 0 && strncmp(name, "pvm_", 4) != 0 &&
                  strncmp(name, "omp ", 4) != 0))
        return CALL_OWN; /* which spares a program of many functions the patterns */
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (matches(name, classes[i].pattern))
            return classes[i].class;
    return CALL_OWN;
}

bool call_starts_unseen_work(const char *name)
{
    return matches(name, "MPI_@(File_i*|R@(put|get|accumulate)*|Comm_@(idup|spawn|accept|connect)*|"
                         "P@(ready|arrived))") ||
           (call_class_of(name) == CALL_COLLECTIVE && matches(name, "*_init*"));
}

bool call_needs_everyone(const char *name)
{
    return matches(name, "MPI_@(Barrier|Allreduce|Allgather|Alltoall|Finalize)?(_c)");
}

/* These are Okabe and Ito's, which the colour-blind can tell apart. Their green is left for the
 * program's own blocks, which vary it by name. */
const char *call_colour(const char *name, char colour[COLOUR_SIZE])
{
    static const char *const colours[] = {
        [CALL_OPENMP_WAIT] = "#cc79a7", [CALL_START] = "#8792a2",      [CALL_FINISH] = "#8792a2",
        [CALL_SEND] = "#0072b2",        [CALL_START_SEND] = "#0072b2", [CALL_POST] = "#56b4e9",
        [CALL_RECEIVE] = "#d55e00",     [CALL_PROBE] = "#d55e00",      [CALL_WAIT] = "#d55e00",
        [CALL_POLL] = "#e69f00",        [CALL_COLLECTIVE] = "#cc79a7", [CALL_FILE] = "#c9b800",
        [CALL_OTHER] = "#8792a2"};
    enum call_class class = call_class_of(name);
    uint64_t hash = 0;

    if (class != CALL_OWN)
        return colours[class];
    for (; name && *name; name++)
        hash = number_mix(hash, (unsigned char)*name);
    snprintf(colour, COLOUR_SIZE, "hsl(%d, %d%%, %d%%)", 140 + (int)(hash % 45),
             35 + (int)(hash / 45 % 50), 26 + (int)(hash / 4096 % 26));
    return colour;
}
