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

crash_server() {
    kill -KILL "$server"
    wait "$server" || true
}

# from_history SQL: the rows as CSV.
from_history() {
    rgma --format csv -c "set query history" -c "$1" | tail -n +2
}
