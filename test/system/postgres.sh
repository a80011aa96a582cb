#!/bin/bash
# The tests of a single server again, with its schema and its named stores in PostgreSQL.
. test/support/shell.bash
. test/support/postgres.bash

make_postgres "$(mktemp -d)" "fsync = off"
start_postgres
trap stop_postgres EXIT

again() {
    cd "$SOURCE"
    TEST_POSTGRES=yes ONLY=${2:-} test/run "$1"
}

test_the_api() { again build/sanitized/test/unit/api; }
test_the_services() { again build/sanitized/test/unit/services; }
test_lifetimes() { again build/sanitized/test/unit/lifetimes; }
test_one_database() { again build/test/unit/one_database; }
test_identity() { again test/system/identity.sh; }
test_on_demand_producers() { again test/system/on_demand.sh; }
test_conformance() { again test/system/site.sh 'conformance\|vdb_files\|examples'; }

run_tests
