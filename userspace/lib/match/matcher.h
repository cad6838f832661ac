/* SPDX-License-Identifier: GPL-2.0 */
/* Each file beside this one includes it once, and is compiled with its own instruction set. */
#ifndef LBF_LIB_MATCH_MATCHER_H
#define LBF_LIB_MATCH_MATCHER_H

#include <lbf/filter/lookup.h>

#include "lib/filter.h"
#include "lib/match/prefetch.h"

static noinline bool lbf_matcher_host(const struct lbf_image *image, const u8 *name, u32 length)
{
	return lbf_match_host(image, name, length);
}

static inline bool lbf_matcher_hits(const struct lbf_image *image, const struct lbf_query *query)
{
	if (query->domain == LBF_DOMAIN_HOST)
		return lbf_host_hits(image, query->text, query->length);
	return lbf_query_hits(image, query);
}

static inline bool lbf_matcher_query(const struct lbf_image *image, const struct lbf_query *query)
{
	if (unlikely(lbf_domain_is_digest(query->domain)))
		return lbf_digest_match(image, query);
	return lbf_match(image, query);
}

static __always_inline void lbf_prefetch_host(const struct lbf_image *image, const u8 *name,
					      u32 length, bool listed)
{
	const struct lbf_set *set = &image->sets[LBF_DOMAIN_HOST];
	struct lbf_suffixes walk;

	if (!lbf_host_is_usual(image, name, length))
		return;
	lbf_suffixes_start(&walk, name, length);
	for (u32 left = lbf_usual_suffixes(set, walk.starts); left; left &= left - 1) {
		u64 hash = lbf_usual_probe(set, &walk, lbf_ctz64(left), name, length).hash;
		struct lbf_store front = lbf_usual_front(set);

		lbf_ribbon_prefetch(image->bytes, &front, hash);
		if (listed)
			lbf_prefetch_back(image->bytes, set, hash);
	}
}

static __always_inline void lbf_prefetch_query(const struct lbf_image *image,
					       struct lbf_query query, bool listed)
{
	const struct lbf_set *set = &image->sets[query.domain];

	if (!lbf_prefetch_pays(set, listed) || query.domain == LBF_DOMAIN_URL)
		return;
	if (query.domain == LBF_DOMAIN_HOST) {
		lbf_prefetch_host(image, query.text, query.length, listed);
		return;
	}
	if (lbf_domain_is_digest(query.domain))
		query.length = LBF_DIGEST_KEY;
	lbf_prefetch_probe(image->bytes, set, lbf_whole_probe(&set->key, &query).hash, listed);
}

/* In these two, the last verdict is the guess at those to come. */
static inline void lbf_matcher_hosts(const struct lbf_image *image, const struct lbf_text *hosts,
				     size_t count, bool *matches)
{
	const struct lbf_set *set = &image->sets[LBF_DOMAIN_HOST];
	const bool pays[] = { lbf_prefetch_pays(set, false), lbf_prefetch_pays(set, true) };
	bool last = false;

	for (size_t i = 0, ahead = LBF_PREFETCH_KEYS; i < count; i++, ahead++) {
		if (pays[last] && ahead < count)
			lbf_prefetch_host(image, (const u8 *)hosts[ahead].text, hosts[ahead].length,
					  last);
		last = lbf_match_host(image, (const u8 *)hosts[i].text, hosts[i].length);
		matches[i] = last;
	}
}

static inline void lbf_matcher_queries(const struct lbf_image *image,
				       const struct lbf_query *queries, size_t count, bool *matches)
{
	bool last = false;

	for (size_t i = 0, ahead = LBF_PREFETCH_KEYS; i < count; i++, ahead++) {
		if (ahead < count)
			lbf_prefetch_query(image, queries[ahead], last);
		last = lbf_matcher_query(image, &queries[i]);
		matches[i] = last;
	}
}

#define LBF_MATCHER(label)                                 \
	const struct lbf_matcher lbf_##label##_matcher = { \
		.name = #label,                            \
		.host = lbf_matcher_host,                  \
		.query = lbf_matcher_query,                \
		.hits = lbf_matcher_hits,                  \
		.hosts = lbf_matcher_hosts,                \
		.queries = lbf_matcher_queries,            \
	}

#endif
