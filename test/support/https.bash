# shellcheck shell=bash
# For tests of a server over HTTPS. They share one authority, since keys are slow to make.
. test/support/shell.bash
. test/support/pki.bash

AUTHORITY=$(mktemp -d)
(cd "$AUTHORITY" && make_pki)

start_server() {
    [[ -d pki ]] || cp -r "$AUTHORITY/pki" .
    serve "$@"
}

# call WHO PATH [NAME=VALUE | --OPTION=VALUE]...: WHO is a certificate, or - for none.
call() {
    local options=() word
    [[ $1 == - ]] || options+=(--cert "pki/$1.pem")
    for word in "${@:3}"; do
        if [[ $word == --* ]]; then
            options+=("${word%%=*}" "${word#*=}")
        else
            options+=(--data-urlencode "$word")
        fi
    done
    ${CURL:-curl} -sS --noproxy '*' --cacert pki/ca.crt "${options[@]}" "$URL/$2"
}

# The same, but it prints the reply's values, or else its error.
value() {
    call "$@" | sed -E 's|^<([tp]) m="(.*)" o=.*|\1: \2|; s|</v><v>| |g; s|<[^>]*>||g' |
        sed -E "s/&apos;/'/g; s/&quot;/\"/g"
}

# create_table WHO STATEMENT RULE...
create_table() {
    local rules=("${@:3}")
    same "$(value "$1" SchemaServlet/createTable vdbName=default "createTableStatement=$2" \
        "${rules[@]/#/tableAuthz=}")" true
}

# query WHO TYPE SQL: the rows, through librgma. Warnings go to the file err.
query() {
    X509_USER_PROXY=$PWD/pki/$1.pem "$EXAMPLES/rgma/consumer" "$2" "$3" 2>err | tail -n +2 |
        tr '\t' , | sort | paste -sd ' '
}

says() {
    [[ $1 == *"$2"* ]] || fail "line ${BASH_LINENO[-3]}: no '$2' in '$1'"
}
