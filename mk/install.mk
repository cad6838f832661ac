# SPDX-License-Identifier: GPL-2.0
# make install|uninstall [PREFIX=/usr/local] [DESTDIR=]. The module is installed too where it was
# built; "make install-dkms" installs its sources for DKMS in its place.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
UNITDIR ?= $(PREFIX)/lib/systemd/system
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/lbf
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions
DKMSDIR ?= /usr/src/lbf-$(VERSION)
# Behind "updates", so that it never hides a later module from DKMS.
MODULEDIR = /lib/modules/$(KERNEL_RELEASE)/extra

# The pages quote the programs' own help, so a cross build needs MAN=no.
MAN ?= $(if $(shell command -v lowdown),yes,no)
MAN_PAGES := $(patsubst dist/man/%.md,%,$(wildcard dist/man/*.md))
MANUAL := $(wildcard docs/*.md docs/*.svg)
LIBRARIES := liblbf liblbf-build
# Debian's include/config/kernel.release is not what uname prints.
KERNEL_RELEASE = $(shell cut -s -d'"' -f2 $(KDIR)/include/generated/utsrelease.h 2>/dev/null)
ON_THIS_SYSTEM = $(if $(DESTDIR),,$(filter 0,$(shell id -u)))

INSTALL_PARTS := programs libraries docs $(if $(filter yes,$(MAN)),man)
.PHONY: man install install-userspace install-module install-dkms $(INSTALL_PARTS:%=install-%) uninstall

all: $(filter man,$(INSTALL_PARTS))
man: $(MAN_PAGES:%=$(O)/man/%)

$(O)/man/%: dist/man/%.md scripts/make-man $(wildcard docs/*.md userspace/lib/liblbf*.h) $(O)/lbf $(O)/lbfd
	@mkdir -p $(@D)
	@echo "  MAN     $@"
	@scripts/make-man $< $(O) >$@

install: install-userspace $(if $(wildcard $(KDIR)/Makefile),install-module)
install-userspace: $(INSTALL_PARTS:%=install-%)

install-programs: programs
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(O)/lbf
	install -D -t "$(DESTDIR)$(PREFIX)/sbin" $(O)/lbfd
	install -D -t "$(DESTDIR)$(PREFIX)/libexec/lbf" dist/teardown
	install -D -m 644 dist/completion.bash "$(DESTDIR)$(COMPLETIONDIR)/lbf"
	ln -sf lbf "$(DESTDIR)$(COMPLETIONDIR)/lbfd"
	sed -e 's|/usr/sbin/lbfd|$(PREFIX)/sbin/lbfd|; s|/usr/share/doc/lbf|$(DOCDIR)|' \
		$(if $(filter yes,$(SYSTEMD)),,-e 's/^Type=notify/Type=exec/; /^WatchdogSec/d') \
		dist/lbfd.service | install -D -m 644 /dev/stdin "$(DESTDIR)$(UNITDIR)/lbfd.service"

install-libraries: libraries
	install -D -m 644 -t "$(DESTDIR)$(LIBDIR)" $(LIBRARIES:%=$(O)/%.so.0)
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/lbf" userspace/lib/liblbf*.h
	install -D -m 644 -t "$(DESTDIR)$(INCLUDEDIR)/lbf/uapi" include/uapi/*.h
	set -e; for library in $(LIBRARIES); do \
		ln -sf $$library.so.0 "$(DESTDIR)$(LIBDIR)/$$library.so"; \
		sed 's|@VERSION@|$(VERSION)|; s|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|' \
			dist/$$library.pc.in | \
			install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/$$library.pc"; \
	done
	$(if $(ON_THIS_SYSTEM),PATH=$$PATH:/sbin ldconfig)

install-docs:
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" dist/lbfd.conf $(MANUAL)

install-man: man
	set -e; for page in $(MAN_PAGES); do \
		install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man$${page##*.}" $(O)/man/$$page; \
	done

# Not by modules_install: with a distribution's headers it runs no depmod, and fails to sign.
install-module: module
	install -D -m 644 -t "$(DESTDIR)$(MODULEDIR)" $(O)/lbf.ko
	$(if $(ON_THIS_SYSTEM),PATH=$$PATH:/sbin depmod $(KERNEL_RELEASE))

install-dkms:
	rm -rf "$(DESTDIR)$(DKMSDIR)"
	find Kbuild kmod include -type f -exec install -D -m 644 {} "$(DESTDIR)$(DKMSDIR)/{}" \;
	sed 's|@VERSION@|$(VERSION)|' dist/dkms.conf.in | \
		install -m 644 /dev/stdin "$(DESTDIR)$(DKMSDIR)/dkms.conf"

# The configuration and the daemon's state stay.
uninstall:
ifneq ($(ON_THIS_SYSTEM),)
	[ ! -f "$(UNITDIR)/lbfd.service" ] || [ ! -d /run/systemd/system ] || systemctl disable --now lbfd
	[ ! -f "$(PREFIX)/bin/lbf" ] || dist/teardown "$(PREFIX)/bin/lbf"
	set -e; PATH=$$PATH:/sbin; for module in /lib/modules/*/extra/lbf.ko; do \
		[ ! -f $$module ] || { rm $$module && depmod $$(echo $$module | cut -d/ -f4); }; \
	done
else
	$(if $(DESTDIR),rm -f "$(DESTDIR)"/lib/modules/*/extra/lbf.ko)
endif
	rm -f "$(DESTDIR)$(PREFIX)/bin/lbf" "$(DESTDIR)$(PREFIX)/sbin/lbfd" "$(DESTDIR)$(UNITDIR)/lbfd.service" \
		$(foreach name,lbf lbfd,"$(DESTDIR)$(COMPLETIONDIR)/$(name)") \
		$(foreach page,$(MAN_PAGES),"$(DESTDIR)$(MANDIR)/man$(subst .,,$(suffix $(page)))/$(page)") \
		$(foreach name,$(LIBRARIES:=.so) $(LIBRARIES:=.so.0) $(LIBRARIES:%=pkgconfig/%.pc),"$(DESTDIR)$(LIBDIR)/$(name)") \
		$(foreach name,lbfd.conf $(notdir $(MANUAL)),"$(DESTDIR)$(DOCDIR)/$(name)")
	rm -rf "$(DESTDIR)$(PREFIX)/libexec/lbf" "$(DESTDIR)$(INCLUDEDIR)/lbf"
	[ ! -d "$(DESTDIR)$(DOCDIR)" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$(DOCDIR)"
	$(if $(ON_THIS_SYSTEM),PATH=$$PATH:/sbin ldconfig)
