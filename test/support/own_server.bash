# shellcheck shell=bash
# Gives the test a home of its own, so that rgma starts a server there.

use_own_server() {
    unset RGMA_URL RGMA_HOME
    export XDG_DATA_HOME=$PWD/share XDG_STATE_HOME=$PWD/state XDG_RUNTIME_DIR=$PWD LC_ALL=C.UTF-8
    trap 'stop_own_server; stop_own_jobs' EXIT
}

# It is the process that holds the lock on the data folder.
stop_own_server() {
    local inode pid
    inode=$(stat -c %i share/rgma/* 2>/dev/null) || return 0
    pid=$(awk -v inode=":$inode" '$2 == "FLOCK" && $6 ~ inode "$" { print $5 }' /proc/locks)
    [[ -n $pid ]] || return 0
    kill "-${1:-TERM}" "$pid"
    while [[ -e /proc/$pid ]] && ! grep -qs '^State:.*Z' "/proc/$pid/status"; do sleep 0.01; done
}

# rows COMMAND...: the last one's rows as CSV, with spaces between them.
rows() {
    local command options=()
    for command; do options+=(-c "$command"); done
    rgma --format csv "${options[@]}" | tail -n +2 | paste -sd ' '
}

gives() {
    [[ $(rows "${@:2}") == "$1" ]]
}
