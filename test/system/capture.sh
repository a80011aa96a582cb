#!/bin/bash
# Functions, sites, OpenMP, instrumenting by hand, the size limit, and grm doctor.
. test/support/shell.bash

# build COMPILER FILE [FLAG]...: into ./job.
build() {
    cp "$SOURCE/test/jobs/$2" .
    "$1" "$2" "${@:3}" -o job
}

# line_of FILE PATTERN: as a site.
line_of() {
    echo "$1:$(grep -n -m 1 -- "$2" "$1" | cut -d: -f1)"
}

test_functions_are_blocks_and_short_frequent_ones_are_dropped() {
    build cc functions.c -g -finstrument-functions
    trace ./job
    same "$(<out)" 317811
    rm job
    same "$(ask "SELECT Name, Depth, Open FROM Block WHERE Name != 'fibonacci' ORDER BY StartNs")" \
        "main,0,0 leap,1,0 fall,2,0 rest,1,0"
    same "$(ask "SELECT Name, Reason FROM Dropped")" "fibonacci,short and frequent"
    same "$(ask "SELECT count(*) BETWEEN 100000 AND 100100, sum(Open), min(Depth) FROM Block
                 WHERE Name = 'fibonacci'")" 1,0,1
    same "$(ask "SELECT Site FROM Block WHERE Name = 'rest'")" \
        "functions.c:$(($(line_of functions.c 'void rest' | cut -d: -f2) + 1))"
    same "$(ask "SELECT File, Path FROM Source")" "functions.c,$PWD/functions.c"
}

test_patterns_override_that() {
    build clang functions.c -g -finstrument-functions
    exits 0 grm run -o t.grm --exclude '[fl]*' --include 'fib*' -- ./job
    same "$(ask "SELECT Name, count(*), min(Depth), Site LIKE 'functions.c:%' FROM Block GROUP BY 1")" \
        "fibonacci,1028457,1,1 main,1,0,1 rest,1,1,1"
    same "$(ask "SELECT Name, Reason FROM Dropped")" "leap,excluded fall,excluded"
}

test_a_library_in_the_place_of_an_unloaded_one_has_its_own_names() {
    local name
    build cc functions.c -finstrument-functions
    for name in one two; do
        echo "static void $name(void) {} void run(void) { $name(); }" |
            cc -x c - -shared -fPIC -finstrument-functions -o $name.so
    done
    trace ./job ./one.so ./two.so
    same "$(ask "SELECT Name, Site FROM Block WHERE Site != 'job' ORDER BY StartNs")" \
        "run,one.so one,one.so run,two.so two,two.so"
}

test_without_debug_information_a_site_is_a_function_or_a_module() {
    mpicc "$SOURCE/examples/ring.c" "${GRMTRACE[@]}" -o job
    trace mpirun -np 2 ./job 1
    same "$(ask "SELECT DISTINCT Site FROM Block WHERE Name LIKE 'MPI%'")" main
    strip job
    trace mpirun -np 2 ./job 1
    same "$(ask "SELECT DISTINCT Site LIKE 'job+0x%' FROM Block WHERE Name LIKE 'MPI%'")" 1
}

STEPS="1,1.0,relax,0 2,0.5,relax,1"

test_cpp() {
    build c++ instrumented.cpp -g -Wall -Wextra -pedantic -Werror -finstrument-functions "${GRMTRACE[@]}"
    exits 0 grm run -o t.grm --exclude '*' --include grid::Solver::relax -- ./job
    same "$(ask "SELECT Name, Depth, Open FROM Block ORDER BY StartNs")" \
        "grid::Solver::relax(int),0,0 step 1,1,0 grid::Solver::relax(int),0,0 step 2,1,0 after,0,0"
    same "$(ask "SELECT iteration, residual, phase, last FROM Step")" "$STEPS"
}

test_fortran() {
    read -ra flags <<<"$(PKG_CONFIG_PATH=$BUILD/lib/pkgconfig pkg-config --cflags --libs grmtrace-fortran)"
    build gfortran instrumented.f90 -g -finstrument-functions "${flags[@]}"
    trace ./job
    same "$(ask "SELECT Name FROM Event WHERE Kind != 'end' GROUP BY 1 ORDER BY min(TimeNs)")" \
        "main MAIN solver::relax sweep residual finish done"
    same "$(ask "SELECT Site FROM Event WHERE Name = 'done'")" "$(line_of instrumented.f90 '"done"')"
    same "$(ask "SELECT iteration, residual, phase, last FROM Step")" "$STEPS"
    ./job
}

test_a_pause_hides_blocks_and_keeps_messages() {
    trace "$PROGRAMS/by_hand" paused
    same "$(ask "SELECT Kind, Name FROM Event")" \
        "begin,before end,before send, begin,inside receive,inside end,inside begin,after end,after"
    refuses 1 "no such table" grm sql t.grm "SELECT * FROM Hidden"
}

test_a_programs_own_tables_are_there_live_and_afterwards() {
    mkfifo lines
    grm run -o t.grm -- "$PROGRAMS/by_hand" rows 100000 <lines 2>err &
    exec 3>lines
    eventually answers "SELECT Name FROM Event" ready
    grm sql --follow --format csv t.grm "SELECT residual FROM step WHERE iteration = 3" >live 2>waits 3>&- &
    eventually grep -q waiting waits
    echo >&3
    eventually grep -qx 0.25 live
    exec 3>&-
    wait
    same "$(ask "SELECT count(*), sum(iteration), max(residual), max(Thread) FROM Step")" \
        100000,4999950000,1.0,0
    same "$(ask "SELECT DISTINCT text, extra FROM Note ORDER BY 1")" ", 5, it's <b>,"
    same "$(ask "SELECT max(big), min(big) FROM Note")" 9223372036854775807,1
    same "$(ask "SELECT length(text), after FROM Long")" 1023,7
    holds err 'Event\(n\)" at .*by_hand.c:[0-9]+ are not recorded: every trace has a table Event'
    holds err 'there are 2 columns and 1 values'
    holds err 'every table has a column Rank'
}

OPENMP_BLOCKS="omp parallel,6 omp task,10 omp taskwait,1"

# check_openmp: of the job in t.grm.
check_openmp() {
    same "$(<out)" 55
    same "$(ask "SELECT Name, count(*) FROM Block WHERE Name != 'omp barrier' GROUP BY 1")" "$OPENMP_BLOCKS"
    same "$(ask "SELECT sum(Open), max(DurationNs) < 5e8, count(DISTINCT Thread),
                 sum(Site LIKE 'openmp.c:%') = count(*) FROM Block")" 0,1,3,1
    same "$(ask "SELECT count(*) FROM Block WHERE Name = 'omp barrier' AND Thread > 0 AND Depth = 1
                 AND DurationNs > 6e7")" 2
}

test_openmp_from_clang() {
    build clang openmp.c -g -fopenmp
    trace ./job
    check_openmp
}

test_openmp_from_gcc_runs_on_llvms_runtime_where_that_is_safe() {
    build gcc openmp.c -g -fopenmp
    trace env ./job
    check_openmp
    exits 0 grm run -o t.grm --openmp unchanged -- ./job
    holds err 'no event was recorded'
    printf 'int main(void) {\n#pragma omp target\n{}\n}' | gcc -x c - -fopenmp -o offloads
    trace ./offloads
    holds err "OpenMP is not traced: .* cannot do its GOMP_target"
}

test_at_the_size_limit_the_job_goes_on_and_the_trace_says_where_it_stops() {
    exits 0 grm run -o t.grm --max-size 300K -- "$PROGRAMS/by_hand" flood 1000000
    holds err 'reached its size limit'
    holds err '1 processes, [0-9]+ events, [1-9][0-9]+ lost'
    (($(stat -c %s t.grm) < 302 * 1024))
    same "$(ask "SELECT Status, Reason, TimeNs <= EndNs FROM Process, Dropped" 2>err)" "exited,size limit,1"
    holds err 'reached its size limit'
    refuses 125 "not a size" grm run --max-size 5x -- true
}

test_doctor() {
    exits 0 grm doctor mpirun -np 2 "$EXAMPLES/ring"
    holds out 'yes +There are MPI wrappers for libmpich'
    holds out 'yes +MPI is traced'
    holds out 'yes +Calls get their file and line'
    build gcc openmp.c -fopenmp
    GRM_CLOCK=monotonic exits 0 grm doctor job
    holds out "OpenMP is traced: it runs on LLVM's"
    holds out 'no debug information, so calls get only their function'
    holds out 'The clock is the monotonic one'
    echo 'int main(void) {}' | cc -x c - -static -o job
    exits 1 grm doctor ./job
    holds out 'linked statically'
    exits 1 grm doctor no-such-command
    exits 0 grm doctor
}

run_tests
