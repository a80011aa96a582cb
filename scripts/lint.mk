.PHONY: lint format lint-format lint-layers lint-shell lint-pages

C_FILES := $(shell find * -name build -prune -o -name node_modules -prune -o -name '*.[ch]' -print)
SHELL_FILES = $(shell grep -rlE '^.!/bin/(ba)?sh|^. shellcheck shell' .ci bench configure examples packaging scripts test)

lint: lint-format lint-layers lint-shell lint-pages $(patsubst %.c,build/lint/%.ok,$(filter %.c,$(C_FILES)))

format:
	@clang-format-22 -i $(C_FILES)

lint-format:
	@clang-format-22 --dry-run --Werror $(C_FILES)
lint-layers:
	@scripts/check-layers
lint-shell:
	@shellcheck -x $(SHELL_FILES)
lint-pages: node_modules/.package-lock.json
	@npx eslint --max-warnings 0
	@npx tsc --checkJs

build/lint/test/jobs/openmp.ok: CFLAGS += -fopenmp
build/lint/%.ok: %.c .clang-tidy build/config.mk
	$(call SAY,LINT) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -Werror -MMD -MP -MT $@ -S -o $@ $<
	@clang-tidy-22 --quiet $< -- $(ALL_CPPFLAGS) -fno-caret-diagnostics
-include $(shell find build/lint -name '*.d' 2>/dev/null)
