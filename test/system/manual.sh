#!/bin/bash
# Runs the manual's examples as they are written, among hosts that have the names which they use.
. test/support/hosts.bash
. test/support/shell.bash
. test/support/sites.bash
. test/support/own_server.bash
. test/support/slurm.bash

make_sites 2 "listen_addresses = '10.7.0.1'" "fsync = off"
echo "10.7.0.1 db.example.org mon.example.org mon.a.example.org" >>/run/hosts
(cd "$HOSTS_FOLDER" && issue site "/O=Grid/CN=mon.a.example.org" ca basicConstraints=CA:FALSE \
    "subjectAltName=$(printf 'DNS:%s.example.org,' mon.a mon)DNS:head")
PAGES=("$SOURCE"/README.md "$SOURCE"/docs/*.md)

# example PAGE TEXT: prints the first block of that page which has the text.
example() {
    awk -v text="$2" '/^ *```/ { if (inside && index(block, text)) { printf "%s", block; found = 1; exit }
        inside = !inside; block = ""; next } { block = block $0 "\n" } END { exit !found }' \
        "$SOURCE/$([[ $1 == README ]] || echo docs/)$1.md"
}

# run_example PAGE TEXT [SED_COMMAND]: the system's folders become ones of the test's.
run_example() {
    example "$1" "$2" | sed -E "s,/(var/lib|etc)/rgma,\\1/rgma,g; s,PREFIX,$BUILD,; s,//HOST:,//head:,
        s/^((build.bin.)?rgmad [^&]*)&/\\1/; s,^build/bin/rgmad,rgmad,; ${3:-}" >example.sh
    # shellcheck disable=SC1091
    . ./example.sh >out 2>err
}

# It has the certificate that a site keeps in /etc/grid-security, and returns once it listens.
rgmad() {
    [[ -z ${server:-} ]] || { kill "$server" && wait "$server"; }
    : >server.log
    "$BUILD/bin/rgmad" --cert "$PKI/site.crt" --key "$PKI/site.key" --ca-dir "$PKI/trusted" "$@" 2>server.log &
    server=$!
    eventually grep -q listening server.log
}

# serves COMMAND...: it prints the address of a page, and goes on until it is stopped.
serves() {
    "$@" >page.log 2>&1 &
    eventually grep -q http:// page.log
    curl -sSf -o page "$(grep -o 'http://[^ ]*' page.log)"
    grep -qi '<html' page
    kill $! 2>/dev/null || true
}

in_a_checkout() {
    ln -s "$BUILD" build
    ln -s "$SOURCE/examples" examples
    printf '#!/bin/sh\nexec %s 20\n' "$EXAMPLES/ring" >program
    chmod +x program
    mkdir -p var/lib etc/rgma/vdb
    export OMPI_MCA_orte_default_hostfile=none
}

test_the_readme() {
    in_a_checkout
    use_own_server
    run_example README 'grm run --view'
    holds out 'MPI_Recv'
    run_example README 'host_load' 's/^rgma browse/serves &/'
    holds out '\| head '
}

test_the_shell_and_sql() {
    use_own_server
    example shell 'rgma> create' >transcript
    sed -n 's/^rgma> //p' transcript | rgma >out
    same "$(grep '^[+|]' out)" "$(grep '^[+|]' transcript)"
    printf 'Host,Jobs\nc,1\n' >load.csv
    # shellcheck disable=SC2317 # the example calls it
    produce() { echo '{"Host": "d", "Jobs": 2}'; }
    run_example shell 'import load.csv'
    same "$(rows "select count(*) from Load")" 4

    rgma -c "drop table Load"
    { example sql 'CREATE TABLE' && example sql 'INSERT INTO' && example sql 'EXPLAIN'; } | rgma >out
    holds out 'scan'
    same "$(rows "select * from Busy order by 1")" "a,4 b,0"
}

test_queries_on_a_trace() {
    trace mpirun -np 2 "$EXAMPLES/ring" 20
    example tables 'Who kept' | grep '^SELECT' >queries
    while read -r sql; do grm sql t.grm "$sql"; done <queries >out
    holds out 'Seconds'
    mv t.grm run.grm
    run_example prove 'ssh -L' 's/^ssh -L [^ ]* cluster/serves/'
}

test_instrumenting() {
    in_a_checkout
    {
        echo 'int main(void) { double residual = 0; int i = 1, n = 0, peer = 0, tag = 0, bytes = 8;'
        example capture GRM_ROW && example capture GRM_BEGIN | sed '/#include/d; s/\.\.\.//' && echo '}'
    } >by_hand.c
    cc -include grmtrace.h by_hand.c "${GRMTRACE[@]}" -o program
    run_example capture '--exclude' 's/grm run/& -o run.grm/'
    run_example capture '--follow'
    holds out '\| 0 +\| 1 '
    { example capture 'use grmtrace' && echo end; } >solver.f90
    run_example capture PKG_CONFIG_PATH
    trace sh -c './threads; ./solver'
    same "$(ask "SELECT count(DISTINCT Process) FROM Block")" 2
}

test_the_c_api() {
    in_a_checkout
    run_example c-api 'examples/rgma/primary'
    holds out 'short'
    { echo 'int main(void) {' && example c-api RGMASchema_createTable && echo '}'; } >load.c
    # shellcheck disable=SC2046
    cc -include stdio.h -include rgma/rgma.h load.c -o load \
        $(PKG_CONFIG_PATH=build/lib/pkgconfig pkg-config --cflags --libs rgma)
    same "$(./load)" a
    run_example protocol 'curl --unix-socket'
    holds out '<v>unix:'
}

test_a_site() {
    in_a_checkout
    run_example server 'rgmad --data data'
    rgma check
    example server '<vdb name="fleet">' >etc/rgma/vdb/fleet.xml
    mkdir secondaries
    example shell 'LogicalName = archive' >secondaries/archive
    rgma -c "CREATE TABLE Load (Host TEXT PRIMARY KEY)"
    sed -i 's|</vdb>|<table>CREATE TABLE Disk (Path TEXT PRIMARY KEY, Free BIGINT)</table>&|' etc/rgma/vdb/fleet.xml
    rgmad --data data --listen :8443 --vdb-dir etc/rgma/vdb --secondaries secondaries
    holds server.log "started secondary producer"
    same "$(rows "select count(*) from fleet.Load")" 0

    run_example cluster 'grm exec' 's,//mon[a-z.]*:,//head:,'
    holds err 'processes, .* 0 lost, 0 unmatched'
    run_example migrating RGMA_HOME
    rgma check
}

test_rules() {
    rgmad --data data
    export RGMA_URL=unix:data/rgmad.sock
    { example access '::RW  ' && example access '[GRANTOR]'; } | sed 's/   .*//' >rules
    rgma -c "CREATE TABLE t (Owner TEXT, Job TEXT)"
    while read -r rule; do
        curl -sS --unix-socket data/rgmad.sock -d 'vdbName=default&tableName=t' \
            --data-urlencode "tableAuthz=$rule" localhost/R-GMA/SchemaServlet/setAuthorizationRules >reply
        holds reply '<v>true'
    done <rules
}

test_a_federation() {
    in_a_checkout
    psql -qc "CREATE ROLE administrator SUPERUSER LOGIN; CREATE ROLE grafana"
    export PGUSER=administrator
    psql -qc "ALTER ROLE rgma RENAME TO founder"
    run_example federation createuser 's/--pwprompt//'
    example federation '<vdb name="fleet">' >etc/rgma/vdb/fleet.xml
    run_example federation 'rgmad --data' 's/verify-full/prefer/'
    export RGMA_URL=https://head:8443/R-GMA
    [[ $(rows "show vdbs") == *fleet* ]]

    mkdir secondaries
    example federation 'LogicalName = traces' >secondaries/traces
    run_example federation 'sed "s|</table>' '/^psql/d'
    rgmad --data archiver --listen :8443 --vdb-dir etc/rgma/vdb --secondaries secondaries \
        --postgres postgresql://rgma@db.example.org/rgma --stores-in-postgres
    grm exec --job kept -- "$EXAMPLES/threads"
    eventually sh -c "$(example federation 'sed "s|</table>' | grep ^psql) | grep -q 'kept *| *126'"
    example federation 'GRANT USAGE' | sed s/archive/traces/ | psql -qv ON_ERROR_STOP=1 rgma
    psql -c "SET ROLE grafana; SELECT count(*) FROM traces.grm_job" rgma
}

test_many_hosts() {
    in_a_checkout
    start_slurm
    printf '#!/bin/sh\nexec %s\n' "$EXAMPLES/threads" >program
    run_example cluster 'mpirun --host' 's/-N 16/-N 2/'
    same "$(grep -c '2 processes, 252 events, 0 lost' err)" 2
    example cluster SBATCH | sed 's/--nodes 16/--nodes 2/' | sbatch -W -Q -o err
    holds err '2 processes, 252 events'
    rm run.grm
    sed -i 's/exec \(.*\)/\1; sleep 1/' program
    run_example cluster --semi-online 's/^grm collect/eventually test -s run.grm; &/'
    wait $!
    holds err '1 process.*, 126 events'
}

test_sharing_machines() {
    in_a_checkout
    use_own_server
    ln -s "$EXAMPLES/grid/primes" simulate
    touch input.dat
    run_example README 'rgma-grid engine'
    holds out '78498 primes'
    run_example grid '--array' 's/100/3/'
    same "$(grep -c 'primes below' out)" 3
    run_example grid 'dispatch --text'
    same "$(<out)" "$(example grid '1 1 DONE 0')"
    run_example grid 'rgma-grid space'
    holds out $'^square\t7\t49$'
    {
        echo 'int main(void) {' && example grid rgmagrid_open && echo '}'
    } >worker.c
    # shellcheck disable=SC2046
    cc -include rgmagrid.h worker.c -o worker $(PKG_CONFIG_PATH=build/lib/pkgconfig pkg-config --cflags --libs rgmagrid)
    rgma-grid put jobs number 8
    ./worker
    same "$(rgma-grid take jobs square 8 '?')" $'square\t8\t64'
    example grid 'unix:' | sed "s/unix:[^ ]*/unix:$(id -un)@head/" >caps
    run_example grid 'rgma-grid bank' 's/^rgma-grid balance/eventually &/'
    holds out '\| 100\.0 '
    example grid 'FROM grid.Ledger' | rgma >out
    holds out '\| 100\.0 '
}

# Those that build and install are what `.ci/run` and the tests of installing do.
test_no_example_is_left_out() {
    grep -oE "example [A-Za-z-]+ ('[^']*'|[^ ']+)" "$SOURCE/test/system/manual.sh" | sort -u |
        while read -r _ page text; do example "$page" "${text//\'/}" 2>/dev/null || true; done >used
    for page in "${PAGES[@]}"; do
        [[ $page == */installing.md ]] || awk '/^ *```/ { inside = !inside && /```[a-z]/; next } inside' "$page"
    done | grep -v '^make \|^$' >written
    same "$(grep -vxFf used written || true)" ""
}

anchors_of() {
    sed -n 's/^#\+ //p' "$1" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9_\n-'
}

test_every_link_leads_somewhere() {
    grep -oH ']([^):]*)' "${PAGES[@]}" | tr -d '])' >links
    while IFS='(#' read -r page file anchor; do
        page=${page%:}
        target=${file:+${page%/*}/$file}
        [[ -e ${target:=$page} ]] || fail "$page: no $file"
        [[ -z $anchor ]] || grep -qx -e "$anchor" <(anchors_of "$target") || fail "$page: no $file#$anchor"
    done <links
}

run_tests
