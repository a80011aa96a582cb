# rgma-grid, the warden of its sandboxes, and librgmagrid.
GRID_PARTS = $B/obj/grid.a
$(GRID_PARTS): $(filter-out %/main.o,$(call objects,$(patsubst %,grid/%/*.c,wire link task space bank engine farm warden)))
	$(call SAY,AR) rm -f $@ && $(AR) qcs $@ $^

$B/bin/rgma-grid: $(call objects,grid/cmd/*.c) $(GRID_PARTS) $(PARTS) $B/lib/libgrmtrace.so
	$(LINK) -Wl,-rpath,'$$ORIGIN/../lib' $(CLIENT_LIBS) $(GRID_LIBS) $(SHELL_LIBS)
$B/libexec/rgma-grid-warden: $B/obj/grid/warden/main.o $(GRID_PARTS) $(PARTS)
	$(LINK) $(GRID_LIBS)
$B/lib/librgmagrid.so.$(VERSION): $(call objects,grid/api/*.c) $(GRID_PARTS) $(PARTS) grid/api/exports.map
	$(LINK_SHARED) -Wl,-z,nodelete $(CLIENT_LIBS)
$B/include/%.h: grid/include/%.h
	@install -D -m 644 $< $@
$B/share/rgma/vdb/grid.xml: grid/link/grid.xml
	@install -D -m 644 $< $@

GRID_PRODUCT = $(addprefix $B/,bin/rgma-grid libexec/rgma-grid-warden lib/librgmagrid.so lib/librgmagrid.so.0 \
	include/rgmagrid.h)
