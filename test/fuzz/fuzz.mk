.PHONY: fuzz

# `make fuzz FUZZ_TARGETS=sql FUZZ_SECONDS=600` gives one target longer.
FUZZ_TARGETS = $(notdir $(wildcard test/fuzz/inputs/*))
FUZZ_SECONDS = 60

# These programs find the VDB files from where they are, as installed ones do.
FUZZ_PARTS = $(filter-out %/replay.o %/mutator.o,$(call objects,test/fuzz/*.c)) $(call objects,librgma/api/*.c \
	grm/export/*.c $(patsubst %,grm/cmd/%.c,options sql stream hang diff export report report_sections) \
	$(patsubst %,cli/%.c,output interrupt import/csv import/json import/importer)) $(GRID_PARTS) $(PARTS)
FUZZ_LIBS = $(CLIENT_LIBS) $(SERVER_LIBS) $(SYMBOL_LIBS) $(OTF2_LIBS) $(SHELL_LIBS) $(GRID_LIBS)
$B/fuzz/replay: $B/obj/test/fuzz/replay.o $(FUZZ_PARTS) | $(VDB_FILES)
	$(LINK) $(FUZZ_LIBS)
$B/fuzz/search: $B/obj/test/fuzz/mutator.o $(FUZZ_PARTS) | $(VDB_FILES)
	$(LINK) -fsanitize=fuzzer $(FUZZ_LIBS)

# test/system/kept_inputs.sh runs it.
ifeq ($(SANITIZE),address,undefined)
unit-tests: $B/fuzz/replay
endif

fuzz: build/config.mk
	@$(MAKE) B=build/fuzzing CC=clang-22 SANITIZE=fuzzer-no-link,address,undefined build/fuzzing/fuzz/search
	@test/fuzz/run $(FUZZ_SECONDS) $(FUZZ_TARGETS)

check-long: fuzz
