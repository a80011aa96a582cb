# shellcheck shell=bash
# The files in test/samples were written by release 0.1.0, and never change.

SAMPLES=$SOURCE/test/samples

# serve [OPTION]...: from the folder data. It fails if the server refuses to start.
serve() {
    : >server.log
    rgmad --data data "$@" 2>server.log &
    server=$!
    export RGMA_URL=unix:$PWD/data/rgmad.sock
    eventually test -s server.log
    grep -q "listening on" server.log
}

stop_serving() {
    kill "$server"
    wait "$server"
}

# The sample's store and table are given to whoever runs the test.
ME=unix:$(id -un)@$(uname -n)
ADOPT="UPDATE store SET owner = '$ME';
    UPDATE definition SET document = replace(document, 'unix:root@node', '$ME')"

in_database() {
    python3 -c 'import sqlite3, sys; sqlite3.connect("data/rgma.db").executescript(sys.argv[1])' "$1"
}

unpack_database() {
    mkdir -p data
    gunzip <"$SAMPLES/rgma.db.gz" >data/rgma.db
    in_database "$ADOPT"
}

# from_store QUERY-TYPE SQL: the rows as CSV, with spaces between them.
from_store() {
    rgma --format csv -c "set pp storage sample" -c "set pp hrp 20000 days" -c "set pp table Load" \
        -c "insert into Load (Host) values ('new')" -c "set query $1" -c "$2" | tail -n +2 | paste -sd ' '
}
