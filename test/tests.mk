.PHONY: check check-long unit-tests sanitized-tests threaded-tests

UNIT_TESTS = $(patsubst %.c,$B/%,$(wildcard test/unit/*.c))
TEST_PROGRAMS = $(patsubst %.c,$B/%,$(wildcard test/programs/*.c test/tools/*.c))
# `make check TESTS=test/system/mpich.sh` runs only that.
TESTS = $(UNIT_TESTS) $(UNIT_TESTS:build/%=build/sanitized/%) $(wildcard test/system/*.sh test/browser/*.js)

$B/test/unit/%: $B/obj/test/unit/%.o $(call objects,test/support/*.c librgma/api/*.c) $(GRID_PARTS) $(PARTS)
	$(LINK) $(CLIENT_LIBS) $(SERVER_LIBS) $(SYMBOL_LIBS) -lcmocka
$B/test/tools/%: $B/obj/test/tools/%.o $(PARTS)
	$(LINK) $(CLIENT_LIBS)
$B/test/programs/%: $B/obj/test/programs/%.o | $(USER_LIBRARIES)
	$(LINK_AS_USER)

# It is called before a sanitizer has started.
INJECTOR = $B/test/faults/libinject.so
$B/obj/test/faults/inject.o $(INJECTOR): ALL_CFLAGS += -fno-sanitize=all -fno-omit-frame-pointer
$(INJECTOR): $B/obj/test/faults/inject.o
	$(LINK_SHARED)
$B/test/unit/faults: $B/obj/test/faults/inject.o | $(INJECTOR)

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund --loglevel=error

unit-tests: $(UNIT_TESTS) $B/bin/rgmad $(VDB_FILES)
	@:
sanitized-tests: build/config.mk
	@$(MAKE) SANITIZE=address,undefined unit-tests
threaded-tests: build/config.mk
	@$(MAKE) SANITIZE=thread all unit-tests $(TEST_PROGRAMS:build/%=build/threads/%)

TEST_NEEDS = all unit-tests sanitized-tests $(TEST_PROGRAMS) node_modules/.package-lock.json
check: $(TEST_NEEDS)
	@test/run $(TESTS)

# $SOAK_SECONDS is the length of the soak.
check-long: $(TEST_NEEDS) threaded-tests
	@SEED=$${SEED:-$$(date +%s)} ROUNDS=30 TEST_TIMEOUT=$$((3600 + $${SOAK_SECONDS:-0})) test/run \
		$(UNIT_TESTS:build/%=build/sanitized/%) $(wildcard test/long/*.sh) \
		$(patsubst %,test/system/%.sh,federation faults damage call_limits credits)
