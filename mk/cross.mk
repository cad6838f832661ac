# SPDX-License-Identifier: GPL-2.0
# Other machines, each named as qemu-user names it. The core alone needs no library, so it runs on
# CROSS_MACHINES. lbf and its unit tests run on CROSS_PORTS, for which Debian has the libraries.
# The module is built for other machines and for Debian's newest kernel.

CROSS_MACHINES := ppc arm
CROSS_CC_ppc := powerpc-linux-gnu-gcc -static -DREPLAY
CROSS_CC_arm := arm-linux-gnueabihf-gcc -static -DREPLAY
CROSS_CC_native := $(CC)
CROSS_PROGRAMS := $(foreach machine,native $(CROSS_MACHINES),\
	$(O)/cross/$(machine)/answers $(O)/cross/$(machine)/inspection)
CROSS_PORTS := arm s390x
CROSS_ARCHITECTURE_arm := armhf
CROSS_ARCHITECTURE_s390x := s390x
CROSS_MODULES := $(patsubst %,$(O)/cross/%/lbf.ko,arm64 armmp newest)
# Debian's headers choose their compiler by these.
CROSS_KBUILD_arm64 := DEB_HOST_ARCH=arm64 DEB_HOST_GNU_TYPE=aarch64-linux-gnu
CROSS_KBUILD_armmp := DEB_HOST_ARCH=armhf DEB_HOST_GNU_TYPE=arm-linux-gnueabihf

.PHONY: check-cross $(CROSS_PORTS:%=port-%)

check-cross:
	@scripts/install-deps cross
	@$(MAKE) $(O)/lbf $(O)/fuzz/flights $(CROSS_PROGRAMS) $(CROSS_MODULES) $(CROSS_PORTS:%=port-%)
	@selftests/cross/run $(O) $(CROSS_MACHINES)
	@selftests/cross/ports $(O) $(DOWNLOADS) $(CROSS_PORTS)

$(DOWNLOADS)/libraries-%/triplet:
	@scripts/fetch-libraries $(CROSS_ARCHITECTURE_$*) $(@D)

$(CROSS_PORTS:%=port-%): port-%: $(DOWNLOADS)/libraries-%/triplet $(DOWNLOADS)/kselftest/kselftest_harness.h
	@root=$(abspath $(<D)) triplet=$(file <$<) && \
	PKG_CONFIG_SYSROOT_DIR=$$root PKG_CONFIG_LIBDIR=$$root/usr/lib/$$triplet/pkgconfig \
	$(MAKE) O=$(O)/ports/$* CC="$$triplet-gcc --sysroot=$$root" XDP=no WERROR=1 \
		LDFLAGS=-Wl,-rpath-link,$$root/usr/lib/$$triplet $(O)/ports/$*/lbf unit-tests

$(O)/cross/%/inspection: CROSS_LIBS := selftests/fuzz/router.c
$(O)/cross/native/inspection: CROSS_LIBS := selftests/fuzz/router.c -lcrypto

$(CROSS_PROGRAMS): $(wildcard selftests/cross/*.c selftests/fuzz/*.[ch]) $(shell find include -name '*.h')
	@mkdir -p $(@D)
	@echo "  CC      $@"
	@$(CROSS_CC_$(notdir $(@D))) -D_GNU_SOURCE -Iinclude -Iuserspace -Iselftests -O2 $(LBF_CFLAGS) \
		-o $@ selftests/cross/$(@F).c $(CROSS_LIBS)

$(DOWNLOADS)/headers-%/release:
	@scripts/fetch-headers $* $(@D)

$(O)/cross/%/lbf.ko: $(DOWNLOADS)/headers-%/release $(MODULE_SOURCES)
	@echo "  KBUILD  $@ for $(file <$<)"
	$(call kbuild,$(<D)/headers,$(@D),WERROR=1 $(CROSS_KBUILD_$*))
	@touch $@

$(O)/cross/newest/lbf.ko: $(DOWNLOADS)/headers-newest/release $(MODULE_SOURCES)
	@echo "  KBUILD  $@ for $(file <$<)"
	@rm -rf $(@D) && mkdir -p $(@D) && cp -r Kbuild kmod include $(@D)
	+@unshare --map-root-user --mount sh -c 'mount --rbind /dev $(<D)/dev && \
		mount --rbind /proc $(<D)/proc && \
		mount --bind $(@D) $(<D)/module && \
		exec unshare --root=$(<D) make -s -C /headers M=/module WERROR=1 modules'
