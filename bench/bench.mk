.PHONY: bench

BENCH_PROGRAMS = $(patsubst %.c,$B/%,$(wildcard bench/programs/*.c))
# `make bench BENCHES=bench/mpi.sh` runs only that.
BENCHES = $(wildcard bench/*.sh)

$B/bench/programs/events_lttng: PEER_LIBS = -llttng-ust -llttng-ust-common -ldl
$B/bench/programs/%: $B/obj/bench/programs/%.o | $(USER_LIBRARIES)
	$(LINK_AS_USER) $(PEER_LIBS)

bench: all $(BENCH_PROGRAMS) $(TEST_PROGRAMS) node_modules/.package-lock.json
	@for bench in $(BENCHES); do BUILD="$(CURDIR)/$B" $$bench || exit; done
