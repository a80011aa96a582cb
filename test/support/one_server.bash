# shellcheck shell=bash
# One server, on its socket, for tests that end it or starve it.

# serve [OPTION]...: from the folder $DATA, or data. Sets $server to its process, and $RGMA_URL.
serve() {
    : >server.log
    rgmad --data "${DATA:-data}" "$@" 2>server.log 3>&- &
    server=$!
    export RGMA_URL=unix:$PWD/${DATA:-data}/rgmad.sock
    eventually grep -q listening server.log
}

stop_serving() {
    kill "$server"
    wait "$server"
}

crash_server() {
    kill -KILL "$server"
    wait "$server" || true
}

# from_history SQL: the rows as CSV.
from_history() {
    rgma --format csv -c "set query history" -c "$1" | tail -n +2
}

# in_database SQL: while no server is running.
in_database() {
    python3 -c 'import sqlite3, sys; sqlite3.connect("data/rgma.db").executescript(sys.argv[1])' "$1"
}
