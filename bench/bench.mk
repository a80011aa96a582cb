.PHONY: bench

BENCH_PROGRAMS = $(patsubst %.c,$B/%,$(wildcard bench/programs/*.c))
# `make bench BENCHES=bench/mpi.sh` runs only that.
BENCHES = $(wildcard bench/*.sh)
# Debian has no DuckDB.
DUCKDB = $(CURDIR)/build/duckdb/lib

$B/bench/programs/events_lttng: PEER_LIBS = -llttng-ust -llttng-ust-common -ldl
$B/bench/programs/text_inserts: PEER_LIBS = -lsqlite3
$B/bench/programs/tls_echo: PEER_LIBS = -lmicrohttpd -lcurl
$B/bench/programs/delay: PEER_LIBS = -lhiredis
$B/bench/programs/fan_out: PEER_LIBS = -lnats
$B/bench/programs/latest_rows $B/bench/programs/queue: PEER_LIBS = -lpq
$B/bench/programs/typed_rows $B/bench/programs/queries: PEER_LIBS = -lsqlite3 \
	-L$(DUCKDB) -Wl,-rpath,$(DUCKDB),--allow-shlib-undefined -lduckdb
$B/bench/programs/typed_rows $B/bench/programs/queries: | $(DUCKDB)
$(DUCKDB):
	micromamba create -y -q -p $(@D) --override-channels -c conda-forge libduckdb duckdb-cli
$B/bench/programs/read_events: $B/obj/bench/programs/read_events.o $(PARTS)
	$(LINK) $(CLIENT_LIBS) $(OTF2_LIBS)
$B/bench/programs/economy: $B/obj/bench/programs/economy.o $(GRID_PARTS) $(PARTS)
	$(LINK) -lm
$B/bench/programs/%: $B/obj/bench/programs/%.o | $(USER_LIBRARIES)
	$(LINK_AS_USER) $(PEER_LIBS)

bench: all $(BENCH_PROGRAMS) $(TEST_PROGRAMS) node_modules/.package-lock.json
	@for bench in $(BENCHES); do BUILD="$(CURDIR)/$B" $$bench || exit; done
