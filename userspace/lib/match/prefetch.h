/* SPDX-License-Identifier: GPL-2.0 */
/* A run of lookups in a large image waits on memory, unless it looks a few keys ahead. */
#ifndef LBF_LIB_MATCH_PREFETCH_H
#define LBF_LIB_MATCH_PREFETCH_H

#include <lbf/filter/set.h>

#define LBF_PREFETCH_KEYS 8
/* Beyond these, a whole set and its front ribbon alone are unlikely to stay in the caches. */
#define LBF_CACHED_SIZE (2U << 20)
#define LBF_CACHED_FRONT_SLOTS (8U << 20)

/* A key that is not @listed seldom gets past the front. */
static inline bool lbf_prefetch_pays(const struct lbf_set *set, bool listed)
{
	return (listed ? set->size > LBF_CACHED_SIZE :
			 set->stores[0].slots > LBF_CACHED_FRONT_SLOTS) &&
	       set->layout == LBF_LAYOUT_RIBBON;
}

/* These are inlined, since GCC drops a call that does nothing but prefetch. */
static __always_inline void lbf_prefetch_store(struct lbf_bytes bytes, const struct lbf_set *set,
					       u32 index, u64 hash)
{
	if (index < set->store_count)
		lbf_ribbon_prefetch(bytes, &set->stores[index], lbf_store_hash(hash, index));
}

/* A model would have to score the key twice to find its region, so then this does nothing. */
static __always_inline void lbf_prefetch_back(struct lbf_bytes bytes, const struct lbf_set *set,
					      u64 hash)
{
	if (set->region_count == 1)
		lbf_prefetch_store(bytes, set,
				   lbf_region_store(lbf_set_region(bytes, set, 0), hash), hash);
}

static __always_inline void lbf_prefetch_probe(struct lbf_bytes bytes, const struct lbf_set *set,
					       u64 hash, bool listed)
{
	lbf_prefetch_store(bytes, set, set->front, hash);
	if (listed)
		lbf_prefetch_back(bytes, set, hash);
}

#endif
