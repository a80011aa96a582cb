#!/bin/bash
# Every way to install the last commit, each in a Debian system that has nothing else.
# $CFLAGS and $DEB_BUILD_OPTIONS reach the builds, and $README_TESTS picks the README's tests.
# shellcheck disable=SC2016 # scripts are expanded in the root
. test/support/shell.bash
. test/support/debian_root.bash

CLONE='git clone -q file:///mnt/source.git rgma && cd rgma'

publish_source() {
    git clone -q --bare "$SOURCE" source.git
    chown -R "$(stat -c %u "$ROOTS/bare/files/home/user")" source.git
}

# new_builder NAME: a root with what building needs, and a clone in the user's home.
new_builder() {
    if [[ ! -e $ROOTS/builder/ready ]]; then
        new_root builder bare
        install_packages make git
        cp "$SOURCE/scripts/install-deps" .
        as root '/mnt/install-deps demo bundle deb'
        touch "$ROOT/ready"
    fi
    new_root "$1" builder
    publish_source
    as user "$CLONE"
}

# run_main_job SCRIPT: which puts grm on the PATH. The job is /mnt/ring, with the system's MPI.
run_main_job() {
    as user "$1"'
        grm run -o ring.grm -- mpirun -np 2 /mnt/ring
        grm sql --format csv ring.grm "SELECT DISTINCT Sender, Receiver FROM Message ORDER BY 1" >/mnt/pairs
        grm export --format svg -o ring.svg ring.grm
        rgma --format csv -c "CREATE TABLE T (N INTEGER)" -c "INSERT INTO T VALUES (7)" \
            -c "set query H" -c "SELECT N FROM T" >/mnt/rows' \
        PRTE_MCA_mapby=:oversubscribe 2>err
    holds err '^grm: 2 processes, [0-9]+ events, 0 lost, 0 unmatched$'
    same "$(xargs <pairs)" "Sender,Receiver 0,1 1,0"
    same "$(tail -n 1 rows)" 7
}

# run_grid_job SCRIPT: the same for rgma-grid. Two confined tasks use the command, and the library.
run_grid_job() {
    as user "$1"'
        rgma-grid engine --cores 2 &
        timeout 60 rgma-grid submit --array 2 --file /mnt/waiter \
            sh -c "rgma-grid barrier && ./waiter && hostname >from{}"
        cat from1 from2 >/mnt/hosts'
    same "$(xargs <hosts)" "engine engine"
}

write_waiter() {
    printf '#include <rgmagrid.h>\nint main(void) { return rgmagrid_barrier(); }\n' >waiter.c
}

test_the_commands_of_the_readme() {
    new_root readme bare
    install_packages make git sudo ca-certificates
    lend_tools
    as root "echo 'user ALL=NOPASSWD: ALL' >/etc/sudoers.d/user"
    publish_source
    sed -n 's/^\(make deps [a-z]*\).*/\1/p' "$SOURCE/README.md" | head -n 2 >commands
    same "$(wc -l <commands)" 2
    # npm uses this machine's registry, and trusts the CAs that it does.
    install -m 644 /etc/ssl/certs/ca-certificates.crt .
    as user "$CLONE && . /mnt/commands" "npm_config_registry=$(npm config get registry)" \
        NODE_EXTRA_CA_CERTS=/mnt/ca-certificates.crt \
        ${README_TESTS:+"MAKEFLAGS=TESTS=${README_TESTS// /\\ }"} | tee printed
    holds printed "Who kept the others waiting"
    holds printed "^[1-9][0-9]* passed, 0 failed"
}

test_the_debian_packages() {
    new_builder packager
    as user 'cd rgma && make deb && cp build/deb/*.deb /mnt && mpicc -o /mnt/ring examples/ring.c' \
        "DEB_BUILD_OPTIONS=${DEB_BUILD_OPTIONS-}"
    install_packages lintian
    as user 'lintian --fail-on error,warning rgma/build/deb/*.changes'

    new_root packages bare
    install_packages '/mnt/*.deb' openmpi-bin
    run_main_job :

    install_packages gcc libc6-dev gfortran pkgconf
    write_waiter
    cp "$SOURCE/test/jobs/instrumented.f90" .
    as user 'cc -o /mnt/waiter /mnt/waiter.c $(pkg-config --cflags --libs rgmagrid)
        gfortran /mnt/instrumented.f90 $(pkg-config --cflags --libs grmtrace-fortran) && ./a.out'
    run_grid_job :

    install_packages systemd man-db
    as root 'systemd-analyze verify rgmad.service && systemctl is-enabled rgmad' >printed 2>err
    same "$(<printed)$(grep -v '^+' err)" enabled
    # This starts the service as systemd would, but for its sandbox.
    as root 'setting() { sed -n "s/^$1=//p" /lib/systemd/system/rgmad.service; }
        install -d -o "$(setting User)" -m "$(setting StateDirectoryMode)" "/var/lib/$(setting StateDirectory)"
        runuser -u "$(setting User)" -- sh -c "$(setting ExecStart)" &
        timeout 30 sh -c "until test -S /var/lib/rgma/rgmad.sock; do sleep 0.1; done"
        runuser -u user -- rgma --server unix:/var/lib/rgma/rgmad.sock -c "CREATE TABLE T (N INTEGER)"
        stat -c "%U %a" /var/lib/rgma/rgma.db' >printed
    same "$(tail -n 1 printed)" "_rgma 600"
    as root 'apt-get purge -y -qq grm "rgma*" "librgma*" "libgrmtrace*" && test ! -e /etc/default/rgmad'
}

test_the_bundle() {
    new_builder bundler
    write_waiter
    as user 'cd rgma && make bundle && cp build/rgma-*.tar.gz /mnt/bundle.tar.gz
        mpicc.mpich -o /mnt/ring examples/ring.c && cc -fopenmp -o /mnt/openmp test/jobs/openmp.c
        cc -o /mnt/waiter /mnt/waiter.c -Ibuild/include -Lbuild/lib -lrgmagrid'
    tar -tf bundle.tar.gz >files
    same "$(grep -E '/(libmpi|libopen-[pr]|libc\.|ld-linux)' files)" ""
    holds files '/bundled/libssl3\w*.copyright'

    # First with no library but the bare system's.
    new_root bundle bare
    as user 'mkdir "my tools" && tar -C "my tools" --strip-components=1 -xf /mnt/bundle.tar.gz
        ldd my*/{bin,libexec}/* my*/lib/librgma*.so >/mnt/libraries
        ldd my*/lib/libgrmtrace.so my*/lib/grm/libgrm-preload.so >/mnt/preloaded'
    same "$(grep '=>' libraries | grep -Ev '/rgma-bundled/|lib(c|m|resolv|grmtrace)\.so')" ""
    same "$(grep '=>' preloaded | grep -Ev 'lib(c|grmtrace)\.so')" ""

    install_packages mpich libgomp1 bubblewrap
    run_main_job 'PATH="$HOME/my tools/bin:$PATH"'
    run_grid_job 'PATH="$HOME/my tools/bin:$PATH"'
    as user 'my*/bin/grm run -o /mnt/t.grm -- /mnt/openmp'
    same "$(ask "SELECT count(*) > 0 FROM Block WHERE Name = 'omp parallel'")" 1
}

test_the_archive_without_root_or_optional_libraries() {
    new_builder cluster
    as user 'cd rgma && make dist && mv build/rgma-*.tar.gz .. && cd .. && rm -rf rgma'
    as root 'dpkg --purge --force-depends git gfortran libopen-trace-format2-dev libpq-dev libseccomp-dev \
        $(dpkg-query -W -f "\${Package} " "libomp-*dev" autoconf)'
    as user 'tar -xf rgma-*.tar.gz && cd rgma-*/ && ./configure MPICC=mpicc.openmpi --prefix=$HOME/tools >/mnt/said
        make install && mpicc -o /mnt/ring examples/ring.c && cc -fopenmp -o /mnt/openmp test/jobs/openmp.c
        cd && rm -rf rgma-*'
    # The suite has no PVM, so a program gets a library of that name.
    as user 'echo "void pvm_send(void) {}" | cc -shared -x c - -Wl,-soname,libpvm3.so.3 -o libpvm3.so.3
        echo "void pvm_send(void); int main(void) { pvm_send(); }" |
            cc -x c - -x none libpvm3.so.3 -Wl,-rpath,$HOME -o master'
    same "$(grep -oE 'out .*(OpenMP|PVM|Fortran|OTF2|PostgreSQL|rgma-grid)' said | sed 's/.* //' | xargs)" \
        "OpenMP PVM Fortran OTF2 PostgreSQL rgma-grid"
    run_main_job 'PATH=$HOME/tools/bin:$PATH'

    says_without 1 OTF2 'grm export --format otf2 -o out ring.grm'
    says_without 1 PostgreSQL 'rgmad --data data --postgres dbname=any'
    says_without 1 PVM 'grm doctor ./master'
    says_without 0 PVM 'grm run -o t.grm -- sh -c "./master || true"'
    says_without 0 LLVM 'grm run -o t.grm -- /mnt/openmp'
    says_without 0 LLVM 'grm run -o t.grm -- sh -c "LD_PRELOAD=\$LD_PRELOAD:libomp.so.5 /mnt/openmp"'
    says_without 125 LLVM 'grm run -o t.grm --openmp llvm -- /mnt/openmp'
}

# says_without STATUS PART COMMAND
says_without() {
    exits "$1" as user "tools/bin/$3 2>&1"
    holds out "was built without $2"
}

test_arm64() {
    [[ $(uname -m) == x86_64 ]] || skip "this is no cross-build here"
    local libraries
    libraries="$("$SOURCE/scripts/install-deps" --list libraries) pkgconf libcmocka-dev libpq-dev libomp-dev
        libopen-trace-format2-dev libmpich12 libevent-dev libseccomp-dev"
    new_root arm64 bare
    as root 'dpkg --add-architecture arm64'
    install_packages make git binutils qemu-user busybox-static crossbuild-essential-arm64 \
        gfortran-aarch64-linux-gnu mpich "$(xargs printf '%s:arm64 ' <<<"$libraries")"
    publish_source
    # MPICH's own compiler is an arm64 package that cannot be installed beside the cross-compiler.
    as user 'apt-get download libmpich-dev:arm64 && dpkg -x libmpich-dev_*.deb mpich'
    install /dev/stdin mpicc <<'END'
#!/bin/sh
[ "$1" = -show ] && show=echo && shift
$show aarch64-linux-gnu-gcc -I/home/user/mpich/usr/include/aarch64-linux-gnu/mpich "$@" -l:libmpich.so.12
END
    # Our programs start each other, for which this kernel need not know of QEMU. The shell is static,
    # since a test's LD_PRELOAD is for arm64.
    install /dev/stdin emulate <<'END'
#!/bin/busybox sh
exec qemu-aarch64 "$0.arm64" "$@"
END
    as user "$CLONE"'
        ./configure --host=aarch64-linux-gnu MPICC=/mnt/mpicc CPPFLAGS=-Werror --with-{openmp,fortran,otf2,postgres,grid}
        make install prefix=$HOME/tools build/examples/ring unit-tests
        tests=$(find build/test/unit -type f)
        for program in build/{bin,libexec}/* build/examples/ring $tests; do
            mv $program $program.arm64
            cp /mnt/emulate $program
        done
        build/bin/grm run -o /mnt/t.grm -- mpiexec.mpich -np 2 build/examples/ring 10
        TEST_TIMEOUT=1800 test/run $tests' | tee printed
    same "$(grep -c '^ok  ' printed)" "$(git -C "$SOURCE" ls-tree HEAD test/unit/ | wc -l)"
    same "$(ask "SELECT Sender, count(*) FROM Message WHERE ReceiveNs >= SendNs GROUP BY 1")" "0,10 1,10"
}

run_tests
