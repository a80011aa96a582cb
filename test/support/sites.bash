# shellcheck shell=bash
# A federation: a server on each node, and PostgreSQL on the head. Source hosts.bash first.
. test/support/pki.bash
. test/support/postgres.bash

# make_sites COUNT [POSTGRES_SETTING]...: the host "stranger" has a certificate too.
make_sites() {
    local host
    make_hosts "$1"
    make_postgres "$HOSTS_FOLDER/postgres" "listen_addresses = '10.7.0.1'" "${@:2}"
    start_postgres
    (
        cd "$HOSTS_FOLDER" && make_pki
        for host in $(seq -f node%g "$1") stranger; do
            issue "$host" "/O=Test/CN=$host" ca "subjectAltName=DNS:$host" basicConstraints=CA:FALSE
        done
    )
    PKI=$HOSTS_FOLDER/pki
    export X509_CERT_DIR=$PKI/trusted X509_USER_PROXY=$PKI/first.pem no_proxy='*'
}

url_of() {
    echo "https://node$1:8443/R-GMA"
}

# start_site NUMBER [OPTION]...: sets ${sites[NUMBER]} to its process.
start_site() {
    : >"node$1.log"
    nsenter --net="/run/netns/node$1" --uts="/run/uts/node$1" rgmad --data "node$1" \
        --listen "node$1:8443" --cert "$PKI/node$1.crt" --key "$PKI/node$1.key" --ca-dir "$PKI/trusted" \
        --postgres "postgresql://rgma@head/$PGDATABASE" "${@:2}" 2>"node$1.log" 3>&- &
    sites[$1]=$!
    until grep -q 'https://' "node$1.log"; do
        kill -0 $! || { cat "node$1.log" >&2 && return 1; }
        sleep 0.01
    done
}

# start_sites COUNT [OPTION]...: of a new federation.
start_sites() {
    local i
    start_postgres
    PGDATABASE=$(new_database)
    for i in /run/netns/*; do reconnect "${i##*/}"; done
    for ((i = 1; i <= $1; i++)); do start_site "$i" "${@:2}"; done
}

# start_archiver SITE TABLE [OPTION]...: its secondary producer has the store "kept", in PostgreSQL.
start_archiver() {
    mkdir -p secondaries
    printf '%s\n' type=h LogicalName=kept "Tables=$2" HRP=60 >secondaries/kept
    start_site "$1" --stores-in-postgres --secondaries secondaries "${@:3}"
    timeout 30 sh -c "until grep -q 'started secondary' node$1.log; do sleep 0.02; done"
}

kill_site() {
    kill -KILL "${sites[$1]}"
    wait "${sites[$1]}" || true
}

# at SITE COMMAND...: the last one's rows as CSV, with spaces between them.
at() {
    local command options=()
    for command in "${@:2}"; do options+=(-c "$command"); done
    rgma --server "$(url_of "$1")" --format csv "${options[@]}" | tail -n +2 | paste -sd ' '
}

as() {
    X509_USER_PROXY=$PKI/$1.pem "${@:2}"
}

prints() {
    [[ $("${@:2}") == "$1" ]]
}
