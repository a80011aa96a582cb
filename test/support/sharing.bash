# shellcheck shell=bash
# For tests of rgma-grid, on a server with HTTPS. Commands run as the first user unless `as` says
# otherwise; between two users, packets go through the server.
. test/support/https.bash

# shellcheck disable=SC2034
FIRST="CN=First User,O=Test" SECOND="CN=Second User,O=Test" TAB=$'\t'

start_grid() {
    export XDG_CACHE_HOME=$PWD/cache
    start_server --connections 1000
    mkdir job
}

as() {
    X509_USER_PROXY=${X509_USER_PROXY%/*}/$1.pem "${@:2}"
}

# service WHO NAME SUBCOMMAND [ARGUMENT]...: it logs to NAME.log, and its process is $started.
service() {
    : >"$2.log"
    X509_USER_PROXY=${X509_USER_PROXY%/*}/$1.pem rgma-grid "${@:3}" 2>"$2.log" 3>&- &
    started=$!
    until grep -qE 'offering|keeping the (space|accounts)' "$2.log"; do
        kill -0 $started || fail "$(<"$2.log")"
        sleep 0.01
    done
}

crash() {
    kill -KILL "$1"
    wait "$1" || true
}

# submit ARGUMENT...: from the folder job.
submit() {
    (cd job && exec timeout 60 rgma-grid submit "$@")
}

# rows SQL [TYPE]
rows() {
    rgma --format csv -c "set query ${2:-L}" -c "$1" 2>/dev/null | tail -n +2 | paste -sd ' '
}

gives() {
    [[ $(rows "${@:2}") == "$1" ]]
}
