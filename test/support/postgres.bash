# shellcheck shell=bash
# A PostgreSQL server in the folder $PGDATA, with its socket there. psql finds it by itself.

PATH=$PATH:$(pg_config --bindir)
export PGUSER=rgma PGDATABASE=postgres PGPORT=5432

# PostgreSQL refuses to run as root, which a test may be or, among its hosts, seem to be.
AS_NOBODY=(unshare --map-user=65534 --map-group=65534)

# make_postgres FOLDER [SETTING]...
make_postgres() {
    export PGDATA=$1 PGHOST=$1
    "${AS_NOBODY[@]}" initdb --no-sync --auth trust --encoding UTF8 --locale C --username rgma >/dev/null
    printf '%s\n' "unix_socket_directories = '$1'" "listen_addresses = ''" "${@:2}" >>"$1/postgresql.conf"
    echo "host all all 10.7.0.0/24 trust" >>"$1/pg_hba.conf"
}

start_postgres() {
    until pg_isready --quiet; do
        "${AS_NOBODY[@]}" pg_ctl start --silent --log "$PGDATA.log" 3>&- || sleep 0.1
    done
}

stop_postgres() {
    "${AS_NOBODY[@]}" pg_ctl stop --silent --mode fast
}

kill_postgres() {
    local master children
    read -r master <"$PGDATA/postmaster.pid"
    kill -STOP "$master"
    mapfile -t children < <(pgrep --parent "$master")
    kill -KILL "$master" "${children[@]}"
}

# new_database: prints its name.
new_database() {
    local name=db$RANDOM$RANDOM
    createdb "$name"
    echo "$name"
}

# from_postgres SQL: the rows, as `rows` gives them.
from_postgres() {
    psql --no-psqlrc --tuples-only --csv --command "$1" | paste -sd ' '
}
