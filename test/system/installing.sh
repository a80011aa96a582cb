#!/bin/bash
# ./configure, and what an installed tree offers to other tools. test/long builds the rest.
. test/support/shell.bash

VERSION=$(./configure --version | cut -d' ' -f2)

# subcommands_in FOLDER: as the source has them.
subcommands_in() {
    grep -oP '&\K[a-z]+(?=_command\b)' "$SOURCE/$1/main.c" | sort
}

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
    refuses 1 "needs GCC 16 or later" ./configure CC="gcc -U__GNUC__ -D__GNUC__=15"
    exits 1 ./configure MPICC=no-such-compiler
    holds err "cannot build against MPICC=no-such-compiler"
    exits 1 ./configure --without-mpi --with-fortran FC=no-such-compiler
    holds err "with-fortran needs no-such-compiler"
    hide_modules sqlite3 liblz4
    refuses 1 "missing: liblz4, sqlite3\." ./configure
    [[ ! -e build/config.mk ]]
}

# stand_in PROGRAM SCRIPT
stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" | install -D /dev/stdin "bin/$1"
}

# Makes install-deps see a Debian that lacks these packages, and offers those in the file offers.
# shellcheck disable=SC2016 # the stand-ins expand these
pretend_debian() {
    echo "$*" >lacking
    : >asked
    stand_in dpkg-query 'grep -qw -- "$4" lacking || echo installed'
    stand_in apt-cache 'sed -n "s/^$2 \(.*\)/ $2 | \1 | mirror Packages/p" offers'
    stand_in apt-get 'echo "$*" >>asked; for word; do sed -i "s/\b$word\b//" lacking; done'
    stand_in sudo 'exec "$@"'
    PATH=$PWD/bin:$PATH
}

test_deps_installs_what_is_on_offer_and_names_what_is_too_old() {
    local deps=$SOURCE/scripts/install-deps
    printf '%s\n' "dpkg 1.23" "jq 1.8" "gcc 4:15.2.0-1" "nodejs 24.21.0" "cmake 4.3.4-1" >offers
    pretend_debian jq pvm
    exits 0 "$deps" check
    same "$(<out)" "Installing: jq
Going on without what apt does not offer: pvm"

    pretend_debian pvm
    stand_in gcc 'echo 9'
    stand_in node 'echo v24.21.0'
    stand_in cmake 'exit 127'
    exits 1 "$deps" check
    same "$(sed 's/This needs //; s/\. Install.*//' err)" "CMake 4.4 or later, and finds none
GCC 16 or later, and finds 9
Node.js 26 or later, and finds 24.21.0"
    same "$(<asked)" ""

    echo "export CC='echo 16'" >config.choices
    exits 0 "$deps" demo
    printf '%s\n' "nodejs 26.1.0" "cmake 4.10.0" >>offers
    exits 1 "$deps" check
    holds asked "^install .* cmake nodejs npm$"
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
    same "$(exports librgmagrid.so RGMAGRID_0)" "$(declared_in rgmagrid.h rgmagrid_)"
    same "$(nm -D --defined-only "$BUILD"/lib/{librgma,libgrmtrace,librgmagrid}.so | awk 'NF == 3 && $2 != "A"' |
        grep -Ev '@@(RGMA|GRMTRACE|RGMAGRID)_0$| grmtrace_private_\w+@@GRMTRACE_PRIVATE$')" ""
    for library in librgma libgrmtrace librgmagrid; do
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
    for command in $(subcommands_in grm/cmd); do
        check_command "grm $command" "grm-$command"
    done
    for command in $(subcommands_in grid/cmd); do
        check_command "rgma-grid $command" "rgma-grid-$command"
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
    same "$(completes grm '')" "$(subcommands_in grm/cmd | xargs)"
    same "$(completes grm sql --f)" "--follow --format"
    same "$(completes grm share --)" "--help --revoke --server --version"
    same "$(completes grm export --format s)" "sqlite svg"
    same "$(completes grm run --openmp '')" "llvm unchanged"
    same "$(completes grm run -- mpirun --v)" ""
    same "$(completes grm view '')" ""
    same "$(completes rgma '')" "browse check dump"
    same "$(completes rgma-sp st)" "start stop"
    same "$(completes rgmad --vd)" "--vdb-dir"
    same "$(completes rgma-grid '')" "$(subcommands_in grid/cmd | xargs)"
    same "$(completes rgma-grid submit --tr)" "--trace --trust"
    same "$(completes rgma-grid list --format '')" "csv grid json"
}

# The programs threads, primary and mandelbrot are in the folder $1.
use_programs() {
    moved/bin/grm run -o t.grm -- "$1/threads"
    same "$(ask "SELECT count(*) FROM Block WHERE Name = 'count primes'")" 1
    moved/bin/rgmad --data data &
    export RGMA_URL=unix:$PWD/data/rgmad.sock
    eventually test -S data/rgmad.sock
    "$1/primary"
    same "$(moved/bin/rgma --format csv -c 'SELECT count(*) FROM Queue' | tail -n 1)" 2
    ldd "$1/threads" "$1/primary" "$1/mandelbrot" >libraries
    holds libraries "librgmagrid.so.0 => $PWD/moved/"
    holds libraries "libgrmtrace.so.0 => $PWD/moved/"
    holds libraries "librgma.so.0 => $PWD/moved/"
}

test_pkg_config_finds_a_moved_tree() {
    install_and_move
    export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig
    pkg-config --cflags --libs grmtrace | xargs cc -pthread "$SOURCE/examples/threads.c" -o threads
    pkg-config --cflags --libs rgma | xargs cc "$SOURCE/examples/rgma/primary.c" -o primary
    pkg-config --cflags --libs rgmagrid | xargs cc "$SOURCE/examples/grid/mandelbrot.c" -o mandelbrot
    use_programs .
}

test_cmake_finds_a_moved_tree() {
    install_and_move
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 4.4)
project(user C Fortran)
foreach(other 99 0...0.0.1 0...<$VERSION)
  find_package(rgma \${other} QUIET)
  if(rgma_FOUND)
    message(FATAL_ERROR "$VERSION was taken for \${other}")
  endif()
endforeach()
find_package(rgma $VERSION EXACT REQUIRED)
find_package(grmtrace REQUIRED)
find_package(rgmagrid 0...$VERSION REQUIRED)
add_executable(mandelbrot "$SOURCE/examples/grid/mandelbrot.c")
target_link_libraries(mandelbrot rgmagrid::rgmagrid)
add_executable(threads "$SOURCE/examples/threads.c")
target_link_libraries(threads grmtrace::grmtrace)
add_executable(primary "$SOURCE/examples/rgma/primary.c")
target_link_libraries(primary rgma::rgma)
add_executable(solver "$SOURCE/test/jobs/instrumented.f90")
target_link_libraries(solver grmtrace::fortran)
END
    # As /lib leads to /usr/lib.
    mkdir linked
    ln -s ../moved/lib linked
    cmake -B made -DCMAKE_PREFIX_PATH="$PWD/linked" .
    env -u MAKEFLAGS cmake --build made
    made/solver
    use_programs made
}

# One library is Debian's, one stands for that of a GCC from elsewhere, and one is nobody's.
test_a_bundle_carries_each_library_and_says_whose_it_is() {
    local licences=tree/share/doc/rgma/bundled
    command -v dpkg-query || skip "the licences come from Debian's packages"
    mkdir -p "own libraries" tree/{bin,libexec,lib}
    cp -L "$(cc -print-file-name=libgcc_s.so.1)" "own libraries"
    cc -shared -x c /dev/null -o "own libraries/libown.so"
    cc -x c - -Wl,--no-as-needed -L"own libraries" -lown -l:libgcc_s.so.1 -llz4 -o tree/bin/program <<<'int main() {}'
    cp tree/bin/program tree/libexec
    cp "own libraries/libown.so" tree/lib/librgma.so.0.0
    exits 1 "$SOURCE/packaging/carry-libraries" tree
    holds err "libown.so => not found"

    LD_LIBRARY_PATH="$PWD/own libraries" refuses 0 "libown.so is from no Debian package" \
        "$SOURCE/packaging/carry-libraries" tree
    holds $licences/CONTENTS '/liblz4.so.1\sliblz4-1.copyright\slz4 [0-9]'
    holds $licences/CONTENTS '/libgcc_s.so.1\slibgcc-s1.copyright\snone'
    holds $licences/CONTENTS '/libown.so\sunknown\snone'
    holds $licences/libgcc-s1.copyright "GCC RUNTIME LIBRARY EXCEPTION"
    rm -r "own libraries"
    mv tree moved
    moved/libexec/program
    same "$(ldd moved/bin/program | grep -cE "lib(own|gcc_s|lz4).* => $PWD/moved/")" 3
}

run_tests
