# shellcheck shell=bash
# A certificate authority for tests, in the folder pki. Each NAME.pem has a certificate, its key,
# and then its issuers, as a grid proxy does.

# issue NAME SUBJECT ISSUER [EXTENSION]...
issue() {
    local options=() extension
    for extension in "${@:4}"; do options+=(-addext "$extension"); done
    [[ $3 == - ]] || options+=(-CA "pki/$3.crt" -CAkey "pki/$3.key")
    openssl req -config /dev/null -x509 -days 2 -newkey rsa:2048 -nodes -subj "$2" \
        -keyout "pki/$1.key" -out "pki/$1.crt" "${options[@]}" 2>/dev/null
    cat "pki/$1.crt" "pki/$1.key" >"pki/$1.pem"
    [[ $3 == - || $3 == *ca ]] || sed '/BEGIN PRIVATE/,/END PRIVATE/d' "pki/$3.pem" >>"pki/$1.pem"
}

make_pki() {
    local leaf=('basicConstraints=critical,CA:FALSE' 'keyUsage=digitalSignature,keyEncipherment')
    mkdir -p pki/trusted
    issue ca "/O=Test/CN=CA" - basicConstraints=critical,CA:TRUE keyUsage=keyCertSign,cRLSign
    issue host "/O=Test/CN=localhost" ca "${leaf[@]}" subjectAltName=DNS:localhost
    issue first "/O=Test/CN=First User" ca "${leaf[@]}"
    issue second "/O=Test/CN=Second User" ca "${leaf[@]}"
    cp pki/ca.crt "pki/trusted/$(openssl x509 -in pki/ca.crt -noout -hash).0"
}

# serve OPTION...: starts a server, and sets $server to its process and $URL to its HTTPS address.
# With $TEST_POSTGRES set, it keeps everything in a database of the PostgreSQL that libpq finds.
serve() {
    : >server.log
    if [[ -n ${TEST_POSTGRES:-} ]]; then
        [[ -d data ]] || createdb "${PWD##*/}"
        set -- --postgres "dbname=${PWD##*/}" --stores-in-postgres "$@"
    fi
    rgmad --data data --listen "localhost:${PORT:-0}" --cert pki/host.crt --key pki/host.key \
        --ca-dir pki/trusted "$@" 2>server.log 3>&- &
    server=$!
    until URL=$(grep -o 'https://.*' server.log); do
        kill -0 $server
        sleep 0.01
    done
    export RGMA_URL=$URL X509_CERT_DIR=$PWD/pki/trusted X509_USER_PROXY=$PWD/pki/first.pem
}
