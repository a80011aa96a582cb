#!/bin/bash
# Queries beside DuckDB, SQLite and PostgreSQL. Each side's answer is checked against the other's.
. bench/support.bash
. "$SOURCE/test/support/postgres.bash"

QUERIES=$SOURCE/bench/queries
duckdb=("$BUILD/duckdb/bin/duckdb" -csv -cmd "SET integer_division = true")
export RGMA_URL=unix:$PWD/data/rgmad.sock XDG_CACHE_HOME=$PWD/cache

# summarise WORK PEER EACH [MEAN]: of lines with our milliseconds, the peer's and a name. The last two
# are targets for the ratio.
summarise() {
    local ours theirs name
    echo "$1"
    tee times | while read -r ours theirs name; do report "  $name" ms "$ours" "$2" "$theirs" "$3"; done
    read -r ours theirs < <(awk '{ a += log($1); b += log($2) } END { print exp(a / NR), exp(b / NR) }' times)
    [[ -z ${4:-} ]] || report "  The geometric mean" ms "$ours" "$2" "$theirs" "$4"
}

rgmad --data data 2>/dev/null &
wait_until test -S data/rgmad.sock
"$PROGRAMS/queries" duckdb 10000000 <"$QUERIES/monitoring.txt" |
    summarise "10 million rows at a server" DuckDB "<= 1" "<= 0.5"
"$PROGRAMS/queries" sqlite 1000000 <"$QUERIES/other.txt" |
    summarise "Other queries, on a million rows" "SQLite in memory" "<= 1.5"

make_postgres "$PWD/postgres"
start_postgres
seq 0 999999 | awk 'BEGIN { print "Name,Number,Load" } { print "node" $1 "," $1 "," rand() }' >nodes.csv
table="CREATE TABLE Node (Name VARCHAR(40) PRIMARY KEY, Number BIGINT, Load DOUBLE PRECISION)"
rgma -c "$table" -c "set pp lrp 1 hours" -c "import nodes.csv into Node" >/dev/null 2>&1
psql -qX -c "$table" -c '\copy Node from nodes.csv csv header' -c "VACUUM ANALYZE"
read -r ours theirs < <("$PROGRAMS/latest_rows" 1000000 "")
stop_postgres
report "The latest row of one of a million keys" us "$ours" "PostgreSQL, indexed" "$theirs" "<= 1"

# timed FILE STATE COMMAND...: cold, the data is not in the page cache; bare, neither is there an index.
timed() {
    local start file
    [[ $2 != bare ]] || rm -rf cache
    for file in t.grm t.duckdb cache/grm/*; do
        [[ $2 == warm || ! -f $file ]] || dd of="$file" oflag=nocache conv=notrunc,fdatasync count=0 status=none
    done
    start=$(now)
    "${@:3}" | tr -d '\r' | sed '1d; s/NULL//g' >"$1.out"
    calculate "($(now) - $start) * 1000" >>"$1"
}

# race_on_trace STATE SAMPLES
race_on_trace() {
    local name sql
    while IFS=: read -r name sql; do
        rm -f ours theirs
        for _ in $(seq "$2"); do
            timed ours "$1" grm sql --format csv t.grm "$sql"
            timed theirs "$1" "${duckdb[@]}" -readonly t.duckdb "$sql"
        done
        cmp ours.out theirs.out
        echo "$(median ours) $(median theirs) $name"
    done <"$QUERIES/trace.txt"
}

"$BUILD/test/tools/simulate" t.grm 64 10800000
for table in Event Block Message; do
    grm sql --format csv t.grm "SELECT * FROM $table" >rows.csv
    "${duckdb[@]}" t.duckdb "CREATE TABLE $table AS FROM read_csv('rows.csv', sample_size = -1)" >/dev/null
done
race_on_trace warm 7 | summarise "A trace of 10 million events, warm" "DuckDB's shell" "<= 1" "<= 0.5"
race_on_trace cold 5 | summarise "The same, cold" "DuckDB's shell" "<= 1" "<= 0.5"
race_on_trace bare 1 | summarise "The same, cold and never queried" "DuckDB's shell" "<= 1" "<= 0.5"
