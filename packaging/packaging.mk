# What describes the product to other tools, and the ways in which it leaves the checkout.
.PHONY: install dist bundle deb

MODULES = rgma grmtrace $(call if_built,grid,rgmagrid)
COMMANDS = $(notdir $(filter $B/bin/%,$(PRODUCT)))
DESCRIPTIONS = $(addprefix $B/, \
	$(patsubst %,lib/pkgconfig/%.pc,$(MODULES) $(call if_built,fortran,grmtrace-fortran)) \
	$(foreach name,$(MODULES),lib/cmake/$(name)/$(name)-config.cmake lib/cmake/$(name)/$(name)-config-version.cmake) \
	$(COMMANDS:%=share/bash-completion/completions/%) $(if $(CROSS),,share/man/man1/grm.1))
all: $(DESCRIPTIONS)

FILL_IN = $(call SAY,GEN) sed 's/@VERSION@/$(VERSION)/; s/@NAME@/$(notdir $(@D))/g; s/@COMMANDS@/$(COMMANDS)/' $< >$@
$B/lib/pkgconfig/%.pc: packaging/pkgconfig/%.pc.in build/config.mk
	$(FILL_IN)
$B/lib/cmake/%-config.cmake: packaging/cmake/config.cmake.in build/config.mk
	$(FILL_IN)
$B/lib/cmake/%-config-version.cmake: packaging/cmake/config-version.cmake.in build/config.mk
	$(FILL_IN)
$B/share/bash-completion/completions/%: packaging/completion.bash Makefile
	$(FILL_IN)

# It writes the other commands' pages too.
$B/share/man/man1/grm.1: packaging/write-man-pages packaging/help-to-man.awk $(COMMANDS:%=$B/bin/%) $B/libexec/grm
	$(call SAY,MAN) $< $B/bin $(@D)

copy_tree = mkdir -p $1 && cp -R -P --remove-destination $(addprefix $B/,bin libexec lib include share) $1

install: $(PRODUCT) $(DESCRIPTIONS)
	$(call copy_tree,"$(DESTDIR)$(prefix)")

RELEASE = rgma-$(VERSION)
dist:
	git archive --prefix=$(RELEASE)/ -o build/$(RELEASE).tar.gz HEAD

BUNDLE = $(RELEASE)-$(shell $(CC) -dumpmachine)
bundle: $(PRODUCT) $(DESCRIPTIONS)
	@rm -rf build/bundle && $(call copy_tree,build/bundle/$(BUNDLE))
	packaging/carry-libraries build/bundle/$(BUNDLE)
	tar -C build/bundle --owner=0 --group=0 --mode=go=u-w -czf build/$(BUNDLE).tar.gz $(BUNDLE)

deb: dist
	CC="$(CC)" packaging/build-debs build/$(RELEASE).tar.gz $(VERSION) build/deb
