# SPDX-License-Identifier: GPL-2.0
# The lookups are compiled once for each sort of x86-64 CPU; lib/match/plain.c chooses at run time.

ifneq ($(filter x86_64-%,$(shell $(CC) -dumpmachine)),)
variant = $(foreach tree,obj obj/fuzz,$(O)/$(tree)/userspace/lib/match/$(1).o) \
	$(O)/lint/userspace/lib/match/$(1).tidy
AVX2_FLAGS := -mavx2 -mbmi -mbmi2 -mpopcnt
$(call variant,scalar): private LBF_CFLAGS += -mgeneral-regs-only -mpopcnt
$(call variant,avx2): private LBF_CFLAGS += $(AVX2_FLAGS)
$(call variant,avx512): private LBF_CFLAGS += $(AVX2_FLAGS) -mavx512vl -mavx512bw -mavx512vbmi \
	-mavx512vpopcntdq
endif
