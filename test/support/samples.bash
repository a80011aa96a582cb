# shellcheck shell=bash
# The files in test/samples were written by release 0.1.0, and never change.
. test/support/one_server.bash

SAMPLES=$SOURCE/test/samples

# The sample's store and table are given to whoever runs the test.
ME=unix:$(id -un)@$(uname -n)
ADOPT="UPDATE store SET owner = '$ME';
    UPDATE definition SET document = replace(document, 'unix:root@node', '$ME')"

unpack_database() {
    mkdir -p data
    gunzip <"$SAMPLES/rgma.db.gz" >data/rgma.db
    in_database "$ADOPT"
}

# from_store QUERY-TYPE SQL: the rows as CSV, with spaces between them.
from_store() {
    rgma --format csv -c "set pp storage sample" -c "set pp hrp 20000 days" -c "set pp table Load" \
        -c "insert into Load (Host) values ('new')" -c "set query $1" -c "$2" | tail -n +2 | paste -sd ' '
}
