#!/bin/bash
# rgma beside psql, each with its own server on a local socket.
. bench/support.bash

POSTGRES=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)

# PostgreSQL refuses to run as root.
as_postgres=()
mkdir pg
if ((EUID == 0)); then
    as_postgres=(setpriv --reuid postgres --regid postgres --clear-groups)
    chmod 711 .
    chown postgres pg
fi
"${as_postgres[@]}" "$POSTGRES/initdb" -U bench -A trust pg/data >/dev/null
"${as_postgres[@]}" "$POSTGRES/postgres" -D pg/data -h '' -k "$PWD/pg" 2>/dev/null &
psql=("$POSTGRES/psql" -X -q -h "$PWD/pg" -U bench postgres)
unset RGMA_URL RGMA_HOME
export XDG_DATA_HOME=$PWD XDG_RUNTIME_DIR=$PWD
rgmad 2>log &
wait_until "${psql[@]}" -c "CREATE TABLE Small (n INTEGER); INSERT INTO Small VALUES (1)"
wait_until grep listening log
rgma -c "CREATE TABLE Small (n INTEGER); INSERT INTO Small VALUES (1)" >/dev/null

# timed FILE COMMAND...: appends its milliseconds to the file, and leaves its output in out.
timed() {
    local start end
    start=$(now)
    "${@:2}" >out 2>err
    end=$(now)
    calculate "($end - $start) * 1000" >>"$1"
}

for _ in $(seq 41); do
    timed our_small rgma -c "SELECT * FROM Small"
    timed their_small "${psql[@]}" -c "SELECT * FROM Small"
done
report "A small query, start to exit" ms "$(median our_small)" psql "$(median their_small)" "<= 1"

make_rows 1000000 >rows.csv
for _ in 1 2 3 4 5; do
    rgma -c "DROP TABLE IF EXISTS Sample; CREATE TABLE Sample $COLUMNS" >/dev/null
    "${psql[@]}" -c "DROP TABLE IF EXISTS Sample; CREATE TABLE Sample $COLUMNS" 2>/dev/null
    timed our_in rgma -c "import rows.csv into Sample"
    timed their_in "${psql[@]}" -c "\\copy Sample from rows.csv csv header"
    timed our_out rgma --format csv -c "SELECT * FROM Sample"
    [[ $(wc -l <out) == 1000001 ]]
    timed their_out "${psql[@]}" -c "\\copy Sample to stdout csv header"
done
report "A million rows in from CSV" ms "$(median our_in)" "psql's \\\\copy" "$(median their_in)" "<= 0.5"
report "A million rows out as CSV" ms "$(median our_out)" "psql's \\\\copy" "$(median their_out)" "<= 0.5"

node "$SOURCE/bench/registry_page.js"

for millions in 1 5; do
    rgma -c "DROP TABLE Sample; CREATE TABLE Sample $COLUMNS" >/dev/null
    make_rows "${millions}000000" | command time -f "%M KB in" -o peak rgma -c "import - into Sample" 2>err
    command time -f "%M KB out" -ao peak rgma --format csv -c "SELECT * FROM Sample" >out
    echo "Peak memory of rgma for $millions million rows: $(paste -sd ' ' peak)"
done
