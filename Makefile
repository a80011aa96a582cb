# Goals: all, demo, check, check-long, lint, format, bench, install, clean.
# Name `deps` beside any of them to install the Debian packages that they need first.

MAKEFLAGS += --no-print-directory --no-builtin-rules
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

ifneq ($(filter deps,$(MAKECMDGOALS)),)
# The other goals need a second make, since the first cannot be configured yet.
GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: deps $(GOALS)
deps:
	@scripts/install-deps $(GOALS)
	$(if $(GOALS),+@$(MAKE) $(GOALS))
$(GOALS): deps
	@:
else

prefix = /usr/local
# `make SANITIZE=address,undefined` builds a tree of its own.
B := build$(if $(SANITIZE),/sanitized)

.PHONY: all install clean demo
.DELETE_ON_ERROR:
.SECONDARY:
all:

ifneq ($(MAKECMDGOALS),clean)
include build/config.mk
# `make MPICC=/path/to/mpicc` builds the wrappers for another MPI, beside those that there are.
ifdef MPICC
include build/mpi-$(firstword $(shell echo $(MPICC) | cksum)).mk
endif
endif
build/config.mk: configure.ac config.mk.in
	@mkdir -p build
	@echo "  CONFIGURE"
	@command -v autoconf >/dev/null || { echo 'autoconf is missing: run "make deps"'; false; }
	@cd build && autoconf -o configure ../configure.ac && ./configure --quiet --srcdir=..

build/mpi-%.mk: scripts/describe-mpi
	@scripts/describe-mpi $(MPICC) >$@
# Examples and tests use the first.
MPI_CFLAGS = $(MPI_CFLAGS_$(firstword $(MPIS)))
MPI_LIBS = $(MPI_LIBS_$(firstword $(MPIS)))
FC = gfortran

# `make V=1` shows the commands.
SAY = @mkdir -p $(@D); $(if $(V),set -x;,echo "  $1 $@";)

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes -Wvla
ALL_CPPFLAGS = -std=gnu11 -D_GNU_SOURCE -I. -Ilibrgma/include -Igrm/trace/include \
	-DPACKAGE_VERSION='"$(VERSION)"' -DOPENMP_RUNTIME='"$(OPENMP_RUNTIME)"' -Ibuild/generated $(MPI_CFLAGS) \
	$(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS)) $(CPPFLAGS)
ALL_CFLAGS = $(WARNINGS) -pthread -fPIC -fvisibility=hidden -fno-plt -ffile-prefix-map="$(CURDIR)"=. \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all) $(CFLAGS) $(if $(SANITIZE),-O1)
LINK = $(call SAY,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o %.a %.so,$^)
LINK_SHARED = $(LINK) -shared -Wl,--no-undefined,-soname,$(@F)

objects = $(patsubst %.c,$B/obj/%.o,$(wildcard $1))

COMPILE = $(call SAY,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
$B/obj/%.o: %.c build/config.mk
	$(COMPILE)
-include $(shell find $B/obj -name '*.d' 2>/dev/null)

# A page is its own files, and those that all pages share.
$B/obj/server/page.o: $(wildcard server/page/*)
$B/obj/grm/prove/page.o: $(wildcard grm/prove/page/*)
$B/obj/server/page.o $B/obj/grm/prove/page.o: common/web/page_files.S $(wildcard common/web/page/*)
	$(call SAY,EMBED) $(CC) -DPAGE=$(notdir $(@D))_page -DFILES='$(patsubst %,"%",$(filter-out %.S,$^))' \
		-c -o $@ $(filter %.S,$^)

# Each program and library takes from this archive only what it calls.
PARTS = $B/obj/parts.a
$(PARTS): $(filter-out %/main.o,$(call objects,common/*/*.c librgma/*.c schema/*.c registry/*.c \
		producer/*.c consumer/*.c server/*.c grm/tables/*.c grm/link/*.c grm/monitor/*.c grm/merge/*.c grm/analysis/*.c \
		grm/prove/*.c)) \
		$B/obj/server/page.o $B/obj/grm/prove/page.o
	$(call SAY,AR) rm -f $@ && $(AR) qcs $@ $^

# The tree in $B is laid out as an installed one.
PROGRAMS = $B/bin/grm $B/libexec/grm $B/bin/rgmad $B/libexec/grm-monitor $B/libexec/rgma-browse
CLIENT_PROGRAMS = $B/bin/rgma $B/bin/rgma-sp
$B/bin/grm: $(call objects,grm/front/*.c $(patsubst %,grm/cmd/%.c,options sql stream hang diff)) | $B/libexec/grm
$B/libexec/grm: $(call objects,grm/cmd/*.c grm/export/*.c)
$B/bin/rgmad: $B/obj/server/main.o
$B/libexec/grm-monitor: $B/obj/grm/monitor/main.o
$B/libexec/rgma-browse: $B/obj/cli/browse/main.o
$(PROGRAMS): $(PARTS)
	$(LINK) $(PARTS) $(CLIENT_LIBS) $(SERVER_LIBS) $(SYMBOL_LIBS) $(OTF2_LIBS)
$B/bin/rgma: $(call objects,cli/*.c cli/commands/*.c cli/import/*.c cli/shell/*.c)
$B/bin/rgma-sp: $B/obj/cli/sp/main.o
$(CLIENT_PROGRAMS): $(PARTS)
	$(LINK) $(PARTS) $(CLIENT_LIBS) $(SHELL_LIBS)

# Neither library is ever unloaded: one has a thread, and threads keep the other's rings.
$B/lib/librgma.so.0: $(call objects,librgma/api/*.c) $(PARTS)
	$(LINK_SHARED) -Wl,-z,nodelete $(CLIENT_LIBS)
$B/lib/libglite-rgma-c.so.6 $B/lib/libglite-rgma-c.so: $B/lib/librgma.so.0
	@ln -sf $(<F) $@
$B/lib/libgrmtrace.so.0: $(call objects,grm/trace/*.c)
	$(LINK_SHARED) -Wl,-z,nodelete
$B/lib/%.so: $B/lib/%.so.0
	@ln -sf $(<F) $@
$B/lib/grm/libgrm-preload.so: $(call objects,grm/preload/*.c) $B/lib/libgrmtrace.so
	$(LINK_SHARED) -Wl,-rpath,'$$ORIGIN/..'
$B/obj/grm/preload/fortran.o build/lint/grm/preload/fortran.ok: build/generated/fortran_procedures.h
build/generated/fortran_procedures.h: grm/mpi/calls.h grm/mpi/sized_calls.h
	$(call SAY,GEN) $(CC) -E -P -I. '-DCALL(name, parameters)=name' $< | tr 'A-Z ' 'a-z\n' | \
		sed -n 's/\(.*\)_c$$/LARGE_PROCEDURE(\1)/p; t; s/..*/PROCEDURE(&)/p' >$@

define WRAPPERS_FOR
$B/obj/$1/%.o: MPI_CFLAGS = $(MPI_CFLAGS_$1)
$B/obj/$1/%.o: %.c build/config.mk
	$$(COMPILE)
$B/lib/grm/wrappers-for-$1: $(patsubst %.c,$B/obj/$1/%.o,$(wildcard grm/mpi/*.c)) $(PARTS) $B/lib/libgrmtrace.so
	$$(LINK_SHARED) -Wl,-rpath,'$$$$ORIGIN/..' $(MPI_LIBS_$1)
endef
$(foreach mpi,$(MPIS),$(eval $(call WRAPPERS_FOR,$(mpi))))

# It also writes the module, grmtrace.mod.
$B/lib/libgrmtrace-fortran.a: grm/trace/include/grmtrace.f90
	$(call SAY,FC) install -D -m 644 $< $B/include/grmtrace.f90 && \
		$(FC) -O2 -Wall -fPIC -J $B/include -c -o $B/obj/grmtrace.o $< && $(AR) rcs $@ $B/obj/grmtrace.o
$B/lib/libgrmtrace-fortran.a: | $B/lib/libgrmtrace.so

$B/include/%.h: librgma/include/%.h
	@install -D -m 644 $< $@
$B/include/%.h: grm/trace/include/%.h
	@install -D -m 644 $< $@
$B/lib/pkgconfig/rgma.pc: librgma/rgma.pc.in
$B/lib/pkgconfig/grmtrace.pc: grm/trace/grmtrace.pc.in
$B/lib/pkgconfig/grmtrace-fortran.pc: grm/trace/grmtrace-fortran.pc.in
$B/lib/pkgconfig/%.pc: build/config.mk
	$(call SAY,GEN) sed 's/@VERSION@/$(VERSION)/' $(filter %.pc.in,$^) >$@
$B/share/rgma/vdb/default.xml: schema/default.xml
	@install -D -m 644 $< $@
$B/share/rgma/vdb/grm.xml: grm/tables/grm.xml.in grm/tables/columns.h
	$(call SAY,GEN) $(CC) -E -P -x c -I. -o $@ $<

$B/share/grm/openmpi.conf: grm/preload/openmpi.conf
	@install -D -m 644 $< $@

VDB_FILES = $B/share/rgma/vdb/default.xml $B/share/rgma/vdb/grm.xml
PRODUCT = $(PROGRAMS) $(CLIENT_PROGRAMS) $(VDB_FILES) $(addprefix $B/,lib/librgma.so lib/libglite-rgma-c.so \
	lib/libglite-rgma-c.so.6 lib/libgrmtrace.so lib/grm/libgrm-preload.so \
	$(MPIS:%=lib/grm/wrappers-for-%) lib/libgrmtrace-fortran.a lib/pkgconfig/grmtrace-fortran.pc \
	include/rgma/rgma.h include/grmtrace.h lib/pkgconfig/rgma.pc \
	lib/pkgconfig/grmtrace.pc share/grm/openmpi.conf)

# Examples, and the programs that tests and benchmarks run, link as a user's would.
LINK_AS_USER = $(LINK) -L$B/lib -Wl,-rpath,"$(CURDIR)/$B/lib" -lgrmtrace -lrgma $(MPI_LIBS) -lssl -lcrypto -lm
USER_LIBRARIES = $B/lib/libgrmtrace.so $B/lib/librgma.so
EXAMPLES = $(patsubst %.c,$B/%,$(wildcard examples/*.c examples/rgma/*.c))
$B/examples/%: $B/obj/examples/%.o | $(USER_LIBRARIES)
	$(LINK_AS_USER)

all: $(PRODUCT) $(EXAMPLES)

demo: all
	@examples/demo $B

install: $(PRODUCT)
	@mkdir -p "$(DESTDIR)$(prefix)"
	cd $B && cp -R -P --remove-destination bin libexec lib include share "$(DESTDIR)$(prefix)"

clean:
	rm -rf build

-include test/tests.mk test/fuzz/fuzz.mk bench/bench.mk scripts/lint.mk
endif
