/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The program's maps.
 *
 * The verifier follows every path through a loop, and tells paths apart by what it knows of
 * registers and the stack. It knows nothing of a map's contents. So each loop keeps its state in
 * the workspace, where all paths look alike at the next step. A long loop is cut into rounds,
 * each a global function, which the verifier checks once however often it is called. None
 * takes the frame's context, which a kernel without BTF of its own would not know for one.
 */
#ifndef LBF_BPF_PROGRAM_STATE_H
#define LBF_BPF_PROGRAM_STATE_H

#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#include <lbf/filter/lookup.h>

#include "bpf/maps.h"

#define UNROLLED _Pragma("clang loop unroll(full)")
#define ROLLED _Pragma("clang loop unroll(disable)")

#define NAME_END 256

/* Offsets in the frame. */
struct query {
	u32 ip, udp, question_end, end;
	bool is_ipv6, is_answerable;
};

/* One for each CPU. The loader reads the counters from its start. */
struct workspace {
	u64 counters[LBF_XDP_COUNTER_COUNT];
	struct query query;
	struct lbf_suffixes walk;
	u32 length;
	u32 starts,
		left; /* the suffixes of a name within one block: all, and those not yet tried */
	struct {
		u64 hash;
		u32 length, scope;
	} probe;
	/* The name ends at NAME_END. The verifier bounds a suffix's start and its length apart. */
	u8 text[2 * NAME_END + LBF_BLOCK] __attribute__((aligned(8)));
	struct lbf_ngram_reader reader;
	s32 score, unread;
	struct lbf_rule_range range;
	u32 rule, override;
};

const volatile struct lbf_xdp_settings settings SEC(".rodata.lbf");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(u32));
	__uint(value_size, 1); /* the loader sets it */
	__uint(map_flags, BPF_F_RDONLY_PROG);
} lbf_image SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(u32));
	__uint(value_size, sizeof(struct workspace));
} lbf_workspace SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, struct lbf_xdp_controls);
} lbf_controls SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, LBF_OVERRIDES_MAX);
	__type(key, u64);
	__type(value, struct lbf_xdp_override);
	__uint(map_flags, BPF_F_NO_PREALLOC);
} lbf_overrides SEC(".maps");

/* The last @length bytes of the name. */
static __always_inline const u8 *name_tail(const struct workspace *work, u32 length)
{
	return work->text + lbf_bounded(NAME_END - length, NAME_END);
}

static __always_inline void *only_value(void *map)
{
	u32 key = 0;

	return bpf_map_lookup_elem(map, &key);
}

static __always_inline const struct lbf_xdp_settings *known(void)
{
	const struct lbf_xdp_settings *loaded = (const void *)&settings;

	/* The compiler must not take the settings for the zeros that it sees. */
	barrier_var(loaded);
	return loaded;
}

static __always_inline const struct lbf_set *host_set(void)
{
	return &known()->set;
}

static __always_inline struct lbf_bytes image_bytes(void)
{
	return (struct lbf_bytes){ only_value(&lbf_image), settings.image_size };
}

#endif
