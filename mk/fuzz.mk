# SPDX-License-Identifier: GPL-2.0
# The libFuzzer programs of selftests/fuzz, each made of only the sources that it needs.

FUZZ_PROGRAMS := $(addprefix $(O)/fuzz/,packets image normalise lists index config executable)
FUZZ_SECONDS ?= 60
FUZZ_CC = clang $(LBF_CPPFLAGS) $(TEST_CPPFLAGS) $(LBF_CFLAGS) -O1 -gline-tables-only \
	-Wno-missing-field-initializers -fsanitize=address,undefined -fno-sanitize-recover=all
fuzz_objects = $(patsubst %.c,$(O)/obj/fuzz/%.o,$(wildcard $(1)))

.PHONY: fuzz fuzzers

fuzz:
	@scripts/install-deps test
	@$(MAKE) fuzzers
	@selftests/fuzz/run $(O) $(O)/fuzz -max_total_time=$(FUZZ_SECONDS) $(FUZZ)

fuzzers: $(O)/lbf $(O)/fuzz/flights $(FUZZ_PROGRAMS)

$(O)/obj/fuzz/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC      $<"
	@$(FUZZ_CC) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZ_PROGRAMS): $(O)/fuzz/%: $(O)/obj/fuzz/selftests/fuzz/%.o
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(FUZZ_CC) -fsanitize=fuzzer -Wl,--as-needed -o $@ $^ $(LIBS) $(TEST_LIBS)

# The generator's coverage would only mislead the search.
$(O)/fuzz/packets: $(O)/obj/selftests/support/wire.o $(O)/obj/userspace/capture/crypto.o \
	$(call fuzz_objects,selftests/fuzz/router.c)
# These are many, and compile in half the time so.
$(O)/obj/fuzz/userspace/lists/%.o: private FUZZ_CC += -O0
$(O)/obj/fuzz/userspace/lists/suffixes.o: private FUZZ_CC += \
	-DLBF_PUBLIC_SUFFIX_LIST='"$(CURDIR)/selftests/fuzz/suffixes"'
# The archive has what else they call, unwatched.
$(O)/fuzz/lists: $(call fuzz_objects,userspace/lists/*.c userspace/lists/syntax/*.c \
	userspace/lists/rows/*.c userspace/lists/files/*.c) $(O)/internal.a
$(O)/fuzz/index: $(O)/internal.a
$(O)/fuzz/image: $(call fuzz_objects,userspace/lib/filter.c userspace/lib/explain.c \
	userspace/lib/match/*.c) $(O)/internal.a
$(O)/fuzz/config: $(call fuzz_objects,userspace/daemon/config.c userspace/daemon/keys.c \
	userspace/daemon/values.c userspace/lib/units.c userspace/lib/kernel/policy.c \
	userspace/lib/kernel/words.c userspace/train/settings.c) $(O)/internal.a
$(O)/fuzz/config: private TEST_LIBS += $(shell pkg-config --libs libcurl inih)

$(O)/fuzz/flights: $(patsubst %,$(O)/obj/selftests/%.o,fuzz/flights support/shuffle support/wire)
	@mkdir -p $(@D)
	@echo "  LD      $@"
	@$(LINK) -o $@ $^ $(LIBS) $(TEST_LIBS)
