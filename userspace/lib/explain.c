// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include <lbf/filter/lookup.h>

#include "lib/explain.h"

/* The chance that one test of a stranger succeeds: a ribbon's column, or a Bloom array's bit. */
static double chance_of(struct lbf_bytes bytes, const struct lbf_set *set,
			const struct lbf_store *store)
{
	u64 ones = 0;

	if (set->layout == LBF_LAYOUT_RIBBON)
		return 0.5;
	for (u32 i = 0; i < DIV_ROUND_UP((u64)store->slots, 8); i++)
		ones += lbf_popcount64(bytes.data[store->bits + i]);
	return fmin(1, (double)ones / store->slots);
}

static double store_rate(const struct lbf_set *set, const double *chances, u32 store, u32 hashes)
{
	if (store >= set->store_count)
		return store == LBF_STORE_ACCEPT;
	return pow(chances[store],
		   set->layout == LBF_LAYOUT_RIBBON ? set->stores[store].width : hashes);
}

static void set_rates(struct lbf_bytes bytes, const struct lbf_set *set, double *rates)
{
	double chances[LBF_STORES_MAX] = { 0 }, shared;

	for (u32 store = 0; store < set->store_count; store++)
		chances[store] = chance_of(bytes, set, &set->stores[store]);
	shared = store_rate(set, chances, set->front, set->stores[0].width) *
		 store_rate(set, chances, lbf_set_plane(set), 1);
	for (u32 i = 0; i < set->region_count; i++) {
		const struct lbf_region *region = lbf_set_region(bytes, set, i);
		double wider = region->wider_share / 256.0;

		rates[i] = shared *
			   ((1 - wider) * store_rate(set, chances, region->store, region->hashes) +
			    wider * store_rate(set, chances, region->wider_store, region->hashes));
	}
}

void lbf_region_rates(const struct lbf_image *image, struct lbf_region_rates *rates)
{
	*rates = (struct lbf_region_rates){ 0 };
	for (u32 domain = 0; domain < LBF_DOMAINS; domain++)
		set_rates(image->bytes, &image->sets[domain], rates->of[domain]);
}

double lbf_probe_rate(const struct lbf_image *image, const struct lbf_region_rates *rates,
		      const struct lbf_probe *probe)
{
	const struct lbf_set *set = &image->sets[probe->domain];

	return rates->of[probe->domain][lbf_set_region_of(image->bytes, set,
							  lbf_set_score(image->bytes, set, probe))];
}

static bool walk_set(const struct lbf_image *image, const struct lbf_query *query,
		     lbf_visit_fn *visit, const void *context)
{
	const struct lbf_set *set = &image->sets[query->domain];

	return set->present && lbf_walk(&set->key, &set->reach, query, visit, context);
}

bool lbf_walk_all(const struct lbf_image *image, const struct lbf_query *query, lbf_visit_fn *visit,
		  const void *context)
{
	struct lbf_query host;

	if (lbf_domain_kind(query->domain) != LBF_KIND_WEB)
		return walk_set(image, query, visit, context);
	host = lbf_host_query(query->text, query->domain == LBF_DOMAIN_URL ?
						   lbf_url_name_length(query->text, query->length) :
						   query->length);
	return walk_set(image, &host, visit, context) ||
	       (query->domain == LBF_DOMAIN_URL && image->sets[LBF_DOMAIN_URL].keys &&
		walk_set(image, query, visit, context));
}

struct first_hit {
	const struct lbf_image *image;
	struct lbf_probe *probe;
};

static bool keep_first_hit(const void *context, const struct lbf_probe *probe)
{
	const struct first_hit *search = context;

	*search->probe = *probe;
	return lbf_probe_hits(search->image, probe);
}

static enum lbf_rule rule_of(const struct lbf_image *image, const struct lbf_query *query)
{
	if (query->domain == LBF_DOMAIN_HOST)
		return lbf_host_rule(image, query->text, query->length);
	if (query->domain == LBF_DOMAIN_URL)
		return lbf_url_rule(image, query->text, query->length);
	return lbf_query_rule(image, query);
}

void lbf_explain_hit(const struct lbf_image *image, const struct lbf_region_rates *rates,
		     const struct lbf_probe *probe, struct lbf_explanation *explanation)
{
	const struct lbf_set *set = &image->sets[probe->domain];

	explanation->hit = true;
	explanation->probe = *probe;
	explanation->score = lbf_set_score(image->bytes, set, probe);
	explanation->region = lbf_set_region_of(image->bytes, set, explanation->score);
	explanation->region_count = set->region_count;
	explanation->rate = lbf_probe_rate(image, rates, probe);
}

void lbf_explain(const struct lbf_image *image, const struct lbf_query *query,
		 struct lbf_explanation *explanation)
{
	struct lbf_region_rates rates;
	struct lbf_probe probe;

	*explanation = (struct lbf_explanation){ .rule = rule_of(image, query) };
	if (!lbf_walk_all(image, query, keep_first_hit, &(struct first_hit){ image, &probe }))
		return;
	lbf_region_rates(image, &rates);
	lbf_explain_hit(image, &rates, &probe, explanation);
	explanation->match = !lbf_rule_allows(explanation->rule);
}
