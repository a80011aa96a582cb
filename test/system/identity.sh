#!/bin/bash
# Who a caller is, and what that allows.
. test/support/https.bash

FIRST="CN=First User,O=Test"

subject_of() {
    value "$1" RGMAService/getSubject "${@:2}"
}

test_nobody_is_anonymous() {
    start_server
    same "$(subject_of first)" "$FIRST"
    says "$(subject_of -)" "p: this server needs a client certificate"
    issue other_ca "/O=Test/CN=CA" - basicConstraints=critical,CA:TRUE
    issue forged "/O=Test/CN=First User" other_ca basicConstraints=CA:FALSE
    says "$(subject_of forged)" "t: the certificate is refused"
    says "$(subject_of first --header=Sec-Fetch-Site:cross-site)" "another site"
}

test_subjects_are_spelt_as_rgma_6_spelt_them() {
    start_server
    issue odd "/DC=org/O=A, B/CN=O'Neill/emailAddress=a@b" ca basicConstraints=CA:FALSE
    same "$(subject_of odd)" "1.2.840.113549.1.9.1=#1603614062,CN=O'Neill,O=A\\, B,DC=org"
    create_table odd "CREATE TABLE t (who TEXT)" "WHERE who = [DN]::RW"
    same "$(value odd SchemaServlet/dropTable vdbName=default tableName=t)" true
}

test_a_proxy_is_its_issuer() {
    start_server
    rfc=proxyCertInfo=critical,language:id-ppl-inheritAll
    issue proxy "/O=Test/CN=First User/CN=1" first "$rfc"
    issue deeper "/O=Test/CN=First User/CN=1/CN=2" proxy "$rfc"
    issue legacy "/O=Test/CN=First User/CN=proxy" first keyUsage=digitalSignature
    issue draft "/O=Test/CN=First User/CN=3" first 1.3.6.1.4.1.3536.1.222=critical,DER:30:00
    for proxy in proxy deeper legacy draft; do
        same "$(subject_of $proxy)" "$FIRST"
    done
    same "$(query deeper history "SELECT 1")" 1

    issue independent "/O=Test/CN=First User/CN=4" first \
        proxyCertInfo=critical,language:id-ppl-independent
    says "$(subject_of independent)" "does not pass on its issuer's identity"
    issue stolen "/O=Test/CN=First User/CN=5" second "$rfc"
    issue stolen_legacy "/O=Test/CN=First User/CN=proxy" second keyUsage=digitalSignature
    issue not_a_proxy "/O=Test/CN=First User" second basicConstraints=CA:FALSE
    for proxy in stolen stolen_legacy not_a_proxy; do
        says "$(subject_of $proxy)" "the certificate is refused"
    done
}

revoke() {
    touch pki/index
    printf '[ca]\ndefault_ca=ca\ndatabase=pki/index\ndefault_md=sha256\n' >pki/ca.conf
    ca=(openssl ca -config pki/ca.conf -cert pki/ca.crt -keyfile pki/ca.key)
    "${ca[@]}" -revoke "pki/$1.crt"
    "${ca[@]}" -gencrl -crldays 1 -out pki/crl
    mv pki/crl "pki/trusted/$(openssl x509 -in pki/ca.crt -noout -hash).r0"
}

test_revoked_certificates_are_refused_at_both_ends() {
    start_server
    issue proxy "/O=Test/CN=First User/CN=1" first proxyCertInfo=critical,language:id-ppl-inheritAll
    issue other_proxy "/O=Test/CN=Second User/CN=proxy" second keyUsage=digitalSignature
    same "$(subject_of first)" "$FIRST"
    revoke first
    says "$(subject_of first)" "certificate revoked"
    says "$(subject_of proxy)" "certificate revoked"
    same "$(query other_proxy history "SELECT 1")" 1
    revoke host
    X509_USER_PROXY=pki/second.pem refuses 1 "certificate revoked" \
        "$EXAMPLES/rgma/consumer" history "SELECT 1"
}

# voms_proxy NAME SIGNER FQAN
voms_proxy() {
    chmod 600 pki/*.key
    X509_CERT_DIR=pki/trusted voms-proxy-fake -q -rfc -bits 2048 -cert pki/first.crt \
        -key pki/first.key -certdir pki/trusted -hostcert "pki/$2.crt" -hostkey "pki/$2.key" \
        -voms lab -uri localhost:15000 -fqan "$3" -out "pki/$1.pem"
}

test_only_verified_voms_attributes_count() {
    mkdir -p voms/lab
    printf '%s\n' /O=Test/CN=localhost /O=Test/CN=CA >voms/lab/localhost.lsc
    start_server --voms-dir voms
    create_table second "CREATE TABLE Queue (Name VARCHAR(40) PRIMARY KEY, Waiting INTEGER)" ::RW
    "$EXAMPLES/rgma/primary"
    value second SchemaServlet/setAuthorizationRules vdbName=default tableName=Queue \
        "tableAuthz=WHERE Name = [ROLE]:[GROUP] = 'lab/ops' AND NOT [ROLE] = '':R"
    voms_proxy good host /lab/ops/Role=long/Capability=NULL
    voms_proxy no_role host /lab/ops/Role=NULL/Capability=NULL
    voms_proxy self_made first /lab/ops/Role=long/Capability=NULL
    same "$(query good history "SELECT * FROM Queue")" long,40
    for proxy in no_role self_made first; do
        same "$(query $proxy history "SELECT count(*) FROM Queue")" 0
    done
    holds server.log "ignoring the VOMS attributes of $FIRST"
}

test_a_token_acts_as_its_issuer_until_it_is_revoked() {
    start_server
    read -r id token <<<"$(value first RGMAService/createToken label=job)"
    bearer="--header=Authorization: Bearer $token"
    same "$(subject_of - "$bearer")" "$FIRST"
    printf '\xef\xbb\xbf%s\r\n' "$token" >token
    X509_USER_PROXY='' RGMA_TOKEN_FILE=token "$EXAMPLES/rgma/primary"
    says "$(value - RGMAService/createToken "$bearer")" "cannot issue another"
    says "$(value first RGMAService/listTokens)" "$id job 20"
    same "$(cat data/rgma.db* | grep -ac "$token" || true)" 0
    says "$(value second RGMAService/revokeToken "tokenId=$id")" "has no token"
    same "$(value first RGMAService/revokeToken "tokenId=$id")" OK
    says "$(subject_of - "$bearer")" "unknown, expired or revoked"

    read -r id token <<<"$(value first RGMAService/createToken lifetimeSec=1)"
    sleep 1.1
    says "$(subject_of - "--header=Authorization: Bearer $token")" "unknown, expired or revoked"
}

test_unix_users_are_told_apart() {
    ((EUID == 0)) || skip "only root can act as another user"
    start_server
    chmod 711 . data
    as_nobody=(setpriv --reuid nobody --regid nogroup --clear-groups curl -sS --noproxy '*')
    same "$("${as_nobody[@]}" --unix-socket data/rgmad.sock http://x/R-GMA/RGMAService/getSubject)" \
        "<r><v>unix:nobody@$HOSTNAME</v><e/></r>"
    same "$(stat -c %a data/rgma.db)" 600

    start_echo_job
    private=$(sed -n 's/^grm: server unix://p' err)
    curl -sS --noproxy '*' --unix-socket "$private" http://x/R-GMA/RGMAService/getSubject >subject
    holds subject unix:
    exits 7 "${as_nobody[@]}" --unix-socket "$private" http://x/R-GMA/RGMAService/getSubject
    end_echo_job
}

test_a_trace_on_a_shared_server_is_its_owners_alone() {
    start_server
    grm run -o t.grm --server "$URL" -- "$EXAMPLES/threads"
    same "$(ask "SELECT count(*) FROM Block")" 41
    same "$(query first history "SELECT count(*) FROM grm.Event")" 126
    same "$(query second history "SELECT count(*) FROM grm.Event")" 0
    same "$(query second latest "SELECT count(*) FROM grm.Job")" 0
    says "$(value first SchemaServlet/setAuthorizationRules vdbName=grm tableName=Event \
        tableAuthz=::RW)" "no rule lets"
    same "$(value host SchemaServlet/setAuthorizationRules vdbName=grm tableName=Job \
        tableAuthz=::R)" true
    same "$(query second latest "SELECT ExitStatus FROM grm.Job")" 0
}

test_write_rules_hold_for_frames() {
    start_server
    create_table first "CREATE TABLE Queue (Name VARCHAR(40) PRIMARY KEY, Waiting INTEGER)" \
        ::R "WHERE Waiting < 10::W"
    sed '/create_table();/d' "$SOURCE/examples/rgma/primary.c" >primary.c
    cc -I"$SOURCE/examples/rgma" -I"$BUILD/include" primary.c -o primary \
        -L"$BUILD/lib" -Wl,-rpath,"$BUILD/lib" -lglite-rgma-c -lssl
    refuses 1 "no rule of default.Queue lets $FIRST publish" ./primary
    same "$(query first history "SELECT * FROM Queue")" short,7
}

test_the_client_list_limits_hosts() {
    printf '# our site\r\n\r\n  example.org\r\nhost\r\n' >acl
    start_server --client-acl acl
    refuses 1 "does not serve clients on LOCALHOST" "$EXAMPLES/rgma/consumer" history "SELECT 1"
    RGMA_URL=unix:data/rgmad.sock "$EXAMPLES/rgma/consumer" history "SELECT 1"
    printf 'LocalHost # this one' >>acl
    same "$(query first history "SELECT 1")" 1
}

old_client() {
    port=${URL##*:}
    printf 'GET /R-GMA/RGMAService/getSubject HTTP/1.0\r\n\r\n' |
        openssl s_client -quiet -tls1 -cipher DEFAULT@SECLEVEL=0 -cert pki/first.pem \
            -connect "localhost:${port%%/*}" 2>&1 || true
}

test_tls_1_0_needs_an_option_and_the_log_says_so() {
    start_server
    [[ $(old_client) != *"<v>"* ]]
    holds server.log "speaks only TLS1.0.*--allow-tls10"
    kill "$server"
    wait
    start_server --allow-tls10
    says "$(old_client)" "<v>$FIRST</v>"
}

run_tests
