# Goals: all, demo, check, check-long, lint, format, bench, install, dist, bundle, deb, clean.
# Name `deps` beside any of them to install the Debian packages that they need first.

MAKEFLAGS += --no-print-directory --no-builtin-rules
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(shell nproc)
endif

ifneq ($(filter deps,$(MAKECMDGOALS)),)
# The other goals need a second make, since the first cannot be configured yet. It looks again for
# the parts that were left out.
GOALS := $(filter-out deps,$(MAKECMDGOALS))
.PHONY: deps $(GOALS)
deps:
	@scripts/install-deps $(GOALS)
	@! grep -qs '^LEFT_OUT = .' build/config.mk || rm -f build/prefix.mk
	$(if $(GOALS),+@$(MAKE) $(GOALS))
$(GOALS): deps
	@:
else

# `make SANITIZE=address,undefined` builds a tree of its own.
B := build$(if $(SANITIZE),/$(if $(filter thread,$(SANITIZE)),threads,sanitized))

.PHONY: all clean demo
.DELETE_ON_ERROR:
.SECONDARY:
all:

ifneq ($(MAKECMDGOALS),clean)
include build/config.mk build/prefix.mk
# `make MPICC=/path/to/mpicc` builds the wrappers for another MPI, beside those that there are.
ifeq ($(origin MPICC),command line)
MPIS =
include build/mpi-$(firstword $(shell echo $(MPICC) | cksum)).mk
endif
endif
# configure leaves config.mk alone if nothing has changed, since every object depends on it.
build/config.mk: build/prefix.mk ;
build/prefix.mk: configure scripts/describe-mpi
	$(call SAY,CONFIGURE) ./configure --again

build/mpi-%.mk: scripts/describe-mpi | build/config.mk
	@scripts/describe-mpi $(MPICC) >$@
# Examples and tests use the first.
MPI_CFLAGS = $(MPI_CFLAGS_$(firstword $(MPIS)))
MPI_LIBS = $(MPI_LIBS_$(firstword $(MPIS)))

# A part's files are chosen here: NAME_absent.c stands in for them if configure has left it out.
OPTIONAL = grm/preload/openmp grm/preload/pvm grm/export/otf2 common/db/postgres
if_built = $(if $(filter $1,$(LEFT_OUT)),$3,$2)
UNUSED := $(foreach part,$(OPTIONAL),$(call if_built,$(notdir $(part)),$(part)_absent.c, \
	$(filter-out %_absent.c,$(wildcard $(part)*.c))))

# `make V=1` shows the commands.
SAY = @mkdir -p $(@D); $(if $(V),set -x;,echo "  $1 $@";)

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes -Wvla
ALL_CPPFLAGS = -std=gnu23 -D_GNU_SOURCE -I. -Ilibrgma/include -Igrm/trace/include -Igrid/include \
	-DPACKAGE_VERSION='"$(VERSION)"' -DLEFT_OUT='"$(LEFT_OUT)"' -Ibuild/generated $(MPI_CFLAGS) \
	$(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS)) $(CPPFLAGS)
ALL_CFLAGS = $(WARNINGS) -pthread -fPIC -fvisibility=hidden -fno-plt -ffile-prefix-map="$(CURDIR)"=. \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all) $(CFLAGS) $(if $(SANITIZE),-O1)
LINK = $(call SAY,LINK) $(CC) $(ALL_CFLAGS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o %.a %.so,$^)
LINK_SHARED = $(LINK) -shared -Wl,--no-undefined,-soname,$(@F:%.$(VERSION)=%.0) \
	$(patsubst %,-Xlinker --version-script=%,$(filter %.map,$^))
CLIENT_LIBS += -lm
SERVER_LIBS += $(POSTGRES_LIBS)
SHELL_LIBS += -lcsv
SYMBOL_LIBS += -lstdc++

objects = $(patsubst %.c,$B/obj/%.o,$(filter-out $(UNUSED),$(wildcard $1)))

COMPILE = $(call SAY,CC) $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<
$B/obj/%.o: %.c build/config.mk
	$(COMPILE)
# A trace's times and counts are whatever its file says, so sums of absurd ones must be defined.
$B/obj/grm/merge/%.o $B/obj/grm/analysis/%.o $B/obj/grm/prove/%.o $B/obj/grm/export/%.o: ALL_CFLAGS += -fwrapv
-include $(shell find $B/obj -name '*.d' 2>/dev/null)

# A page is its own files, and those that all pages share.
$B/obj/server/page.o: $(wildcard server/page/*)
$B/obj/grm/prove/page.o: $(wildcard grm/prove/page/*)
$B/obj/server/page.o $B/obj/grm/prove/page.o: scripts/embed-page $(wildcard common/web/page/*)
	$(call SAY,EMBED) scripts/embed-page $(notdir $(@D))_page $(filter-out scripts/%,$^) | \
		$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) --embed-dir=. -x c -c -o $@ -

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
$B/lib/librgma.so.$(VERSION): $(call objects,librgma/api/*.c) $(PARTS) librgma/exports.map
	$(LINK_SHARED) -Wl,-z,nodelete $(CLIENT_LIBS)
$B/lib/libglite-rgma-c.so.6 $B/lib/libglite-rgma-c.so: $B/lib/librgma.so.0
	@ln -sf $(<F) $@
$B/lib/libgrmtrace.so.$(VERSION): $(call objects,grm/trace/*.c) grm/trace/exports.map
	$(LINK_SHARED) -Wl,-z,nodelete
$B/lib/%.so.0: $B/lib/%.so.$(VERSION)
	@ln -sf $(<F) $@
$B/lib/%.so: $B/lib/%.so.0
	@ln -sf $(<F) $@
# The second lacks MPI 4's names, for an MPI that lacks them.
PRELOADS = $B/lib/grm/libgrm-preload.so $B/lib/grm/libgrm-preload-mpi3.so
$B/obj/grm/preload/mpi3.o: grm/preload/mpi.c build/config.mk
	$(COMPILE) -DMPI_VERSION=3
$B/lib/grm/libgrm-preload.so: $B/obj/grm/preload/mpi.o
$B/lib/grm/libgrm-preload-mpi3.so: $B/obj/grm/preload/mpi3.o
$(PRELOADS): $(filter-out %/mpi.o,$(call objects,grm/preload/*.c)) $B/lib/libgrmtrace.so
	$(LINK_SHARED) -Wl,-rpath,'$$ORIGIN/..'
$B/lib/grm/openmp-runtime.so:
	$(call SAY,LN) ln -sf $(OPENMP_RUNTIME) $@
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
$B/lib/libgrmtrace-fortran.a: grm/trace/include/grmtrace.f90 build/config.mk
	$(call SAY,FC) install -D -m 644 $< $B/include/grmtrace.f90 && \
		$(FC) -O2 -Wall -fPIC -J $B/include -c -o $B/obj/grmtrace.o $< && $(AR) rcs $@ $B/obj/grmtrace.o
$B/lib/libgrmtrace-fortran.a: | $B/lib/libgrmtrace.so

$B/include/%.h: librgma/include/%.h
	@install -D -m 644 $< $@
$B/include/%.h: grm/trace/include/%.h
	@install -D -m 644 $< $@
$B/share/rgma/vdb/default.xml: schema/default.xml
	@install -D -m 644 $< $@
$B/share/rgma/vdb/grm.xml: grm/tables/grm.xml.in grm/tables/columns.h
	$(call SAY,GEN) $(CC) -E -P -x c -I. -o $@ $<

$B/share/grm/openmpi.conf: grm/preload/openmpi.conf
	@install -D -m 644 $< $@

include grid/grid.mk

VDB_FILES = $(patsubst %,$B/share/rgma/vdb/%.xml,default grm grid)
PRODUCT = $(PROGRAMS) $(CLIENT_PROGRAMS) $(PRELOADS) $(VDB_FILES) $(call if_built,grid,$(GRID_PRODUCT)) \
	$(addprefix $B/,include/rgma/rgma.h include/grmtrace.h \
	lib/librgma.so lib/libglite-rgma-c.so lib/libglite-rgma-c.so.6 lib/libgrmtrace.so \
	lib/librgma.so.0 lib/libgrmtrace.so.0 $(MPIS:%=lib/grm/wrappers-for-%) \
	share/grm/openmpi.conf $(call if_built,openmp,lib/grm/openmp-runtime.so) \
	$(call if_built,fortran,lib/libgrmtrace-fortran.a))

# Examples, and the programs that tests and benchmarks run, link as a user's would.
LINK_AS_USER = $(LINK) -L$B/lib -Wl,-rpath,"$(CURDIR)/$B/lib" -lgrmtrace -lrgma $(call if_built,grid,-lrgmagrid) \
	$(MPI_LIBS) $(CLIENT_LIBS)
USER_LIBRARIES = $B/lib/libgrmtrace.so $B/lib/librgma.so $(call if_built,grid,$B/lib/librgmagrid.so)
EXAMPLES = $(patsubst %.c,$B/%,$(wildcard examples/rgma/*.c $(call if_built,grid,examples/grid/*.c)) \
	$(if $(MPIS),$(wildcard examples/*.c),$(shell grep -L mpi.h examples/*.c)))
$B/examples/%: $B/obj/examples/%.o | $(USER_LIBRARIES)
	$(LINK_AS_USER)

all: $(PRODUCT) $(EXAMPLES)

demo: all
	@examples/demo $B

clean:
	rm -rf build

include packaging/packaging.mk
-include test/tests.mk test/fuzz/fuzz.mk bench/bench.mk scripts/lint.mk
endif
