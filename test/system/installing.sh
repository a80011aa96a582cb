#!/bin/bash
# ./configure, and what an installed tree offers to other tools. test/long builds the rest.
. test/support/shell.bash

VERSION=$(./configure --version | cut -d' ' -f2)
SUBCOMMANDS=$(sed -n '/^const struct command .* = {/{ n; s/[ ",]//gp; }' grm/cmd/*.c)

copy_configure() {
    (cd "$SOURCE" && cp --parents configure scripts/describe-mpi grm/trace/include/grmtrace.f90 "$OLDPWD")
}

# Makes pkg-config know every module but these.
hide_modules() {
    local folder module
    mkdir modules
    for folder in $(pkg-config --variable pc_path pkg-config | tr : ' '); do
        [[ ! -d $folder ]] || find "$folder/" -name '*.pc' -exec ln -sf -t modules {} +
    done
    for module; do rm "modules/$module.pc"; done
    export PKG_CONFIG_LIBDIR=$PWD/modules
}

install_and_move() {
    env -u MAKEFLAGS make -s -C "$SOURCE" install prefix="$PWD/first" >/dev/null
    mv first moved
}

test_configure_says_what_it_leaves_out_and_keeps_its_choices() {
    copy_configure
    hide_modules otf2 libpq
    exits 0 ./configure --prefix="/opt/it's mine" MPICC=mpicc.mpich FC=no-such-compiler --without-pvm
    same "$(sed 's/.*leaving out //' out)" "the tracing of PVM, as asked
the Fortran module, for want of no-such-compiler
the export to OTF2, for want of the library otf2
federations on PostgreSQL, for want of the library libpq"
    same "$(grep '^MPIS' build/config.mk)" "MPIS += libmpich.so.12"

    mv build first
    exits 0 ./configure --again
    cmp first/config.mk build/config.mk
    same "$(<build/prefix.mk)" "prefix = /opt/it's mine"
}

test_configure_refuses_what_it_cannot_do() {
    copy_configure
    refuses 1 "unknown argument --bindir" ./configure --bindir=/bin
    refuses 1 "there is no part pmv" ./configure --without-pmv
    refuses 1 "absolute path" ./configure --prefix=here
    refuses 1 "no-such-compiler cannot build" ./configure CC=no-such-compiler
    exits 1 ./configure MPICC=no-such-compiler
    holds err "cannot build against MPICC=no-such-compiler"
    exits 1 ./configure --without-mpi --with-fortran FC=no-such-compiler
    holds err "with-fortran needs no-such-compiler"
    hide_modules sqlite3 liblz4
    refuses 1 "missing: liblz4, sqlite3\." ./configure
    [[ ! -e build/config.mk ]]
}

# exports LIBRARY NODE
exports() {
    nm -D --defined-only "$BUILD/lib/$1" | sed -n "s/.* \(.*\)@@$2\$/\1/p" | sort
}

declared_in() {
    cc -E -P "$BUILD/include/$1" | grep -v '^static' | tr -d '\n' | sed 's/.*visibility push//; s/visibility pop.*//' |
        grep -oE "\b$2[A-Za-z_]*\(" | tr -d '(' | sort -u
}

test_the_libraries_export_what_their_headers_declare() {
    same "$(exports librgma.so RGMA_0)" "$(declared_in rgma/rgma.h RGMA)"
    same "$(exports libgrmtrace.so GRMTRACE_0 | grep -v '_$')" "$(declared_in grmtrace.h grmtrace_)"
    same "$(nm -D --defined-only "$BUILD"/lib/{librgma,libgrmtrace}.so | awk 'NF == 3 && $2 != "A"' |
        grep -Ev '@@(RGMA|GRMTRACE)_0$| grmtrace_private_\w+@@GRMTRACE_PRIVATE$')" ""
    for library in librgma libgrmtrace; do
        same "$(objdump -p "$BUILD/lib/$library.so.$VERSION" | awk '$1 == "SONAME" { print $2 }')" $library.so.0
    done
}

test_the_preload_exports_only_what_it_stands_in_for() {
    same "$(nm -D --defined-only "$BUILD/lib/grm/libgrm-preload.so" | cut -d' ' -f3 | grep -Eiv '^(p?mpi|pvm)_' |
        LC_ALL=C sort | xargs)" "__cyg_profile_func_enter __cyg_profile_func_exit dlclose ompt_start_tool"
}

test_every_command_has_help_a_version_and_a_page() {
    local command
    for command in $(ls "$BUILD/bin") "rgma "{browse,dump,check} "rgma-sp "{start,ping,stop}; do
        check_command "$command" "${command% *}"
    done
    for command in $SUBCOMMANDS; do
        check_command "grm $command" "grm-$command"
    done
    same "$(groff -man -ww -z "$BUILD"/share/man/man1/* 2>&1)" ""
}

# check_command WORDS PAGE: the page has every word of the help.
check_command() {
    local words
    read -ra words <<<"$1"
    same "$("${words[@]}" --version)" "${words[0]} $VERSION"
    exits 0 "${words[@]}" --help
    holds out "^Usage: ${words[0]} "
    groff -man -Tascii -P-cbou -rLL=2000n "$BUILD/share/man/man1/$2.1" >page
    holds page "^ +$2 - [a-z]+ [a-z]"
    same "$(tr -s ' ' '\n' <out | grep -vxFf <(echo Usage: && tr -s ' ' '\n' <page))" ""
}

completes() {
    local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY=()
    _rgma_complete "$1" "${*: -1}" "${*: -2:1}" || true
    echo "${COMPREPLY[*]}"
}

test_bash_completes_subcommands_options_and_values() {
    # shellcheck source=packaging/completion.bash
    . "$BUILD/share/bash-completion/completions/grm"
    same "$(complete -p | grep -c _rgma_complete)" "$(find "$BUILD/bin" -type f | wc -l)"
    same "$(completes grm '')" "$(sort <<<"$SUBCOMMANDS" | xargs)"
    same "$(completes grm sql --f)" "--follow --format"
    same "$(completes grm share --)" "--help --revoke --server --version"
    same "$(completes grm export --format s)" "sqlite svg"
    same "$(completes grm run --openmp '')" "llvm unchanged"
    same "$(completes grm run -- mpirun --v)" ""
    same "$(completes grm view '')" ""
    same "$(completes rgma '')" "browse check dump"
    same "$(completes rgma-sp st)" "start stop"
    same "$(completes rgmad --vd)" "--vdb-dir"
}

# The programs threads and primary are in the folder $1.
use_programs() {
    moved/bin/grm run -o t.grm -- "$1/threads"
    same "$(ask "SELECT count(*) FROM Block WHERE Name = 'count primes'")" 1
    moved/bin/rgmad --data data &
    export RGMA_URL=unix:$PWD/data/rgmad.sock
    eventually test -S data/rgmad.sock
    "$1/primary"
    same "$(moved/bin/rgma --format csv -c 'SELECT count(*) FROM Queue' | tail -n 1)" 2
    ldd "$1/threads" "$1/primary" >libraries
    holds libraries "libgrmtrace.so.0 => $PWD/moved/"
    holds libraries "librgma.so.0 => $PWD/moved/"
}

test_pkg_config_finds_a_moved_tree() {
    install_and_move
    export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig
    pkg-config --cflags --libs grmtrace | xargs cc -pthread "$SOURCE/examples/threads.c" -o threads
    pkg-config --cflags --libs rgma | xargs cc "$SOURCE/examples/rgma/primary.c" -o primary
    use_programs .
}

test_cmake_finds_a_moved_tree() {
    install_and_move
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 4.4)
project(user C Fortran)
find_package(rgma 99 QUIET)
if(rgma_FOUND)
  message(FATAL_ERROR "a later version was asked for")
endif()
find_package(rgma $VERSION EXACT REQUIRED)
find_package(grmtrace REQUIRED)
add_executable(threads "$SOURCE/examples/threads.c")
target_link_libraries(threads grmtrace::grmtrace)
add_executable(primary "$SOURCE/examples/rgma/primary.c")
target_link_libraries(primary rgma::rgma)
add_executable(solver "$SOURCE/test/jobs/instrumented.f90")
target_link_libraries(solver grmtrace::fortran)
END
    cmake -B made -DCMAKE_PREFIX_PATH="$PWD/moved" .
    env -u MAKEFLAGS cmake --build made
    made/solver
    use_programs made
}

run_tests
