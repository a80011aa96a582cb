#!/bin/bash
# A site's files, its clients' settings, and the examples.
. test/support/https.bash

test_the_conformance_cases() {
    cases=$SOURCE/../shared/conformance
    [[ -d $cases ]] || skip "../shared/conformance is not there"
    "$cases/replay" --make-pki pki
    ln -s host.pem pki/host.crt
    ln -s certificates pki/trusted
    mkdir vdb
    serve --vdb-dir vdb
    port=${URL##*:}
    for name in default fleet; do
        cat >vdb/next <<END
<vdb name="$name">
  <host name="localhost" port="${port%%/*}" registry="true" masterSchema="true"/>
  <rule action="CRW" credentials="[DN]='CN=Alice Tester,O=Example Grid,C=XX'"/><rule action="CR"/>
</vdb>
END
        mv vdb/next "vdb/$name.xml"
    done
    eventually knows_vdb fleet
    "$cases/replay" --url "$URL" --pki pki "$cases/cases" | tee result
    holds result '^195 passed, 0 failed$'
}

knows_vdb() {
    curl -sS --noproxy '*' --unix-socket data/rgmad.sock \
        "http://x/R-GMA/SchemaServlet/getAllTables?vdbName=$1" | grep -q '^<r'
}

lacks_vdb() {
    ! knows_vdb "$1"
}

test_vdb_files_are_followed_while_the_server_runs() {
    mkdir vdb
    echo '<vdb name="far"><host name="localhost" port="1"/></vdb>' >vdb/far.xml
    printf '\xef\xbb\xbf<vdb name="Lab">\r\n<rule action="C"/>\r\n</vdb>' >vdb/lab.xml
    start_server --vdb-dir vdb
    holds server.log "ignoring the file of VDB far"
    lacks_vdb far
    value first SchemaServlet/createTable vdbName=lab "createTableStatement=CREATE TABLE t (n INT)"
    same "$(value first SchemaServlet/getAllTables vdbName=LAB)" t
    same "$(value second SchemaServlet/getAllTables vdbName=lab)" ""
    says "$(value second SchemaServlet/getTableDefinition vdbName=lab tableName=t)" "no rule lets"

    echo '<vdb name="bad"><rule action="X"/></vdb>' >vdb/bad.xml
    eventually grep -q 'as they were: vdb/bad.xml: line 1: rule ":X"' server.log
    knows_vdb lab
    mv vdb/lab.xml vdb/bad.xml .
    eventually lacks_vdb lab
    mv lab.xml vdb
    eventually knows_vdb lab
    same "$(value first SchemaServlet/getAllTables vdbName=lab)" t
}

# with_rule RULE: gives it to the table of a VDB's file.
with_rule() {
    echo "<vdb name='default'><rule action='R'/><table>CREATE TABLE t (n INT)<rule>::W</rule>
        <rule>$1</rule></table></vdb>" >new.xml
    mv new.xml vdb/default.xml
}

reads() {
    [[ $(query second history "SELECT n FROM t") == "$1" ]]
}

test_a_rule_that_leaves_a_file_ends_at_once() {
    mkdir vdb
    with_rule ::R
    start_server --vdb-dir vdb
    rgma -c "insert into t values (1), (2)"
    reads "1 2"
    with_rule "WHERE n = 2::R"
    eventually reads 2
    with_rule "WHERE other = 2::R"
    eventually grep -q 'as they were' server.log
    reads 2
}

served_serial() {
    port=${URL##*:}
    openssl s_client -connect "localhost:${port%%/*}" </dev/null 2>/dev/null | openssl x509 -noout -serial
}

serves_its_file() {
    [[ $(served_serial) == "$(openssl x509 -in pki/host.crt -noout -serial)" ]]
}

test_a_renewed_certificate_drops_no_stream() {
    start_server
    create_table first "CREATE TABLE t (n INTEGER)" ::RW
    rgma --format csv -c "set query C" -c "select n from t" >stream &
    eventually grep -qx n stream
    issue host "/O=Test/CN=localhost" ca basicConstraints=CA:FALSE subjectAltName=DNS:localhost
    eventually serves_its_file
    renewed=$(served_serial)

    issue host "/O=Test/CN=other" ca basicConstraints=CA:FALSE subjectAltName=DNS:other
    eventually grep -q "as it was: pki/host.crt has another subject" server.log
    echo broken >pki/host.key
    kill -HUP "$server"
    eventually grep -q "read the VDB files again" server.log
    holds server.log "as it was: pki/host.key is not the key"
    same "$(served_serial)" "$renewed"
    rgma -c "insert into t values (7)"
    eventually grep -qx 7 stream
}

test_lines_for_the_journal_have_a_priority_and_no_name() {
    touch log
    # shellcheck disable=SC2094 # only its inode is read
    JOURNAL_STREAM=$(stat -c %d:%i log) rgmad --data data --idle-exit 1 2>log
    holds log '^<6>listening on'
    JOURNAL_STREAM=$(stat -c %d:%i log) refuses 1 '^rgmad: ' rgmad --data log/data
}

test_a_server_that_cannot_start_says_why() {
    cp -r "$AUTHORITY/pki" .
    tls=(rgmad --data data --listen localhost:0 --ca-dir pki/trusted --cert pki/host.crt)
    refuses 1 "cannot read missing" "${tls[@]}" --key missing
    refuses 1 "pki/first.key is not the key of pki/host.crt" "${tls[@]}" --key pki/first.key
    refuses 2 '"8443" is not HOST:PORT' rgmad --listen 8443
    # The version is the big-endian number at byte 60.
    start_server
    kill "$server"
    wait
    printf '\0\0\0\2' | dd of=data/rgma.db bs=1 seek=60 conv=notrunc status=none
    refuses 1 "format version 2, and this release reads version 1" rgmad --data data
}

test_librgma_reads_rgma_6s_settings() {
    start_server
    port=${URL##*:}
    unset RGMA_URL X509_USER_PROXY X509_CERT_DIR
    one=("$EXAMPLES/rgma/consumer" history "SELECT 1")
    refuses 1 "no server is named" "${one[@]}"
    export RGMA_HOME=$PWD
    refuses 1 "cannot read .*/etc/rgma/rgma.conf" "${one[@]}"
    mkdir -p etc/rgma
    printf '\xef\xbb\xbf# ours\r\n\r\nHostName : "localhost" # here\r\nport= %s' "${port%%/*}" \
        >etc/rgma/rgma.conf
    refuses 1 "there are no credentials" "${one[@]}"

    openssl pkey -in pki/first.key -aes128 -passout 'pass:a#b' -out locked.key
    printf '%s\n' sslCertFile=pki/first.crt sslKey=locked.key 'sslCAFiles=pki/trusted/*.0' >trust
    export TRUSTFILE=trust
    refuses 1 "private key" "${one[@]}"
    echo 'sslKeyPasswd=a#b' >>trust
    exits 0 "${one[@]}"
    printf '%s\n' gridProxyFile=pki/second.pem 'sslCAFiles=pki/trusted/*.0' >trust
    exits 0 "${one[@]}"
    RGMA_URL=${URL/localhost/127.0.0.1} refuses 1 "subject name" "${one[@]}"
}

test_the_examples() {
    start_server
    mkfifo input
    "$EXAMPLES/rgma/secondary" <input 2>secondary.log &
    exec 3>input
    eventually grep -q Archiving secondary.log
    "$EXAMPLES/rgma/consumer" continuous "SELECT Name FROM Queue WHERE Waiting > 9" >live 3>&- &
    eventually grep -q Name live
    "$EXAMPLES/rgma/primary"
    eventually grep -q long live
    same "$(query second history "SELECT * FROM Queue")" "long,40 short,2 short,7"
    same "$(query second latest "SELECT * FROM Queue")" "long,40 short,2"

    "$EXAMPLES/rgma/on_demand" pki/first.crt pki/first.key pki/trusted 2>handler.log 3>&- &
    eventually grep -q Waiting handler.log
    same "$(query second static "SELECT Waiting, Name AS n FROM Queue
                                 WHERE Waiting >= 1 AND Name LIKE 'a%'")" 1,asked
    same "$(tail -n 1 handler.log)" \
        "SELECT Waiting, Name FROM DEFAULT.QUEUE WHERE ((Waiting >= 1) AND (Name LIKE 'a%'));50"
    same "$(<err)" ""
}

test_a_zero_byte_or_too_large_a_request_is_refused() {
    start_server
    says "$(value first "SchemaServlet/getAllTables?vdbName=default%00x")" "zero byte"
    same "$(call first RGMAService/getVersion --header=Content-Length:999999999 \
        --request=POST --output=/dev/null --write-out='%{http_code}')" 413
    says "$(call first ConsumerServlet/getProperty name=serviceStatusDetails)" "ServiceURL=\"$URL\""
}

run_tests
