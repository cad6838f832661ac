// SPDX-License-Identifier: GPL-2.0
/* Shares the goal among the sets, and checks every key against the finished image. */
#include <math.h>

#include <lbf/filter/lookup.h>
#include <lbf/filter/validate.h>

#include "lib/error.h"
#include "lib/escape.h"
#include "lib/filter.h"
#include "lib/labels.h"
#include "lib/match/prefetch.h"
#include "lib/parallel.h"
#include "train/build.h"
#include "train/write.h"

#define SETS_MAX 5
/* A file filter's first stage clears all but one in 2^8 other shapes, or what --size affords. */
#define STAGE_BITS_MAX 8
#define STAGE_BITS_MIN 2
#define STAGE_SIZE_SHARE 0.25
/* A set of few keys gets at least this share of the rate: the other would hardly gain from it. */
#define RATE_SHARE_MIN (1.0 / 64)
#define RATE_SHARE_MAX 0.9
/* A little over the rate of one probe at the widest ribbons. */
#define PROBE_RATE_MIN 0x1.1p-37
/* Enough for the regions and stores of a set of one key. */
#define SMALL_SET_SIZE 160

struct build {
	const struct lbf_corpus *corpus;
	const struct lbf_recipe *recipe;
	struct lbf_keylist keylists[SETS_MAX]; /* the smallest first, but a first stage last */
	u32 sets; /* without the first stage */
	bool staged;
	size_t keys;
};

struct verification {
	const struct lbf_image *image;
	const struct lbf_keylist *keylist;
	const struct lbf_matcher *matcher;
};

static int add_set(struct build *build, enum lbf_domain domain, struct lbf_error *error)
{
	struct lbf_keylist added;
	u32 set = build->sets;

	if (lbf_keylist_init(&added, build->corpus, domain, build->recipe->seed, error))
		return -1;
	if (domain == LBF_DOMAIN_SHAPE) {
		build->staged = true;
	} else {
		for (build->sets++; set && build->keylists[set - 1].count > added.count; set--)
			build->keylists[set] = build->keylists[set - 1];
		build->keys += added.count;
	}
	build->keylists[set] = added;
	return 0;
}

static int gather_sets(struct build *build, struct lbf_error *error)
{
	for (u32 domain = 0; domain < LBF_DOMAINS; domain++) {
		const struct lbf_entries *entries = &build->corpus->domains[domain];

		if (lbf_domain_kind(domain) == build->corpus->kind &&
		    (entries->listed.count ||
		     lbf_set_fixed_size(entries) > sizeof(struct lbf_set_header)) &&
		    add_set(build, domain, error))
			return -1;
	}
	return build->keys ? 0 : lbf_fail(error, "the lists are empty: there is nothing to block");
}

static double smaller_share(const struct build *build, const struct lbf_keylist *keylist)
{
	double share = fmax((double)keylist->count / build->keys, RATE_SHARE_MIN);
	double rate = build->recipe->rate ?: LBF_DEFAULT_RATE;

	if (build->recipe->size)
		return share;
	/* URLs make many probes, and a share below what the widest fingerprints reach is no use. */
	return fmax(share,
		    fmin(RATE_SHARE_MAX / (build->sets - 1),
			 PROBE_RATE_MIN * lbf_probes_max(keylist->domain, &keylist->reach) / rate));
}

/* A query probes every set. Their total size is least when rates are in proportion to keys. */
static double rate_share(const struct build *build, u32 set)
{
	double rest = 1;

	if (set + 1 < build->sets)
		return smaller_share(build, &build->keylists[set]);
	while (set--)
		rest -= build->keylists[set].count ? smaller_share(build, &build->keylists[set]) :
						     0;
	return rest;
}

/* However few its keys, a ribbon is a band long. */
static double slots_of(const struct lbf_keylist *keylist)
{
	return keylist->count ? max_t(size_t, keylist->count, LBF_RIBBON_BAND) : 0;
}

/* The last set gets all that is left of the budget. */
static size_t size_share(const struct build *build, u32 set, size_t used)
{
	const struct lbf_keylist *keylist = &build->keylists[set];
	double left = (double)min_t(u64, build->recipe->size, LBF_IMAGE_MAX) - used - sizeof(u64);
	double fixed = lbf_set_fixed_size(keylist->entries) + SMALL_SET_SIZE;
	double slots = slots_of(keylist), all_slots = slots;
	double last_share = rate_share(build, build->sets - 1);

	if (set + 1 == build->sets)
		return fmax(left, 0);
	for (u32 later = set + 1; later < build->sets; later++) {
		left -= lbf_set_fixed_size(build->keylists[later].entries);
		all_slots += slots_of(&build->keylists[later]);
	}
	return fixed + slots * (fmax(left - fixed, 0) / all_slots +
				log2(last_share / rate_share(build, set)) / 8);
}

/* It only spares work, so it has no share of the rate: a file can copy a listed one's shape. */
static int write_stage(const struct build *build, struct lbf_buffer *image, struct lbf_error *error)
{
	const struct lbf_keylist *shapes = &build->keylists[build->sets];
	struct lbf_recipe plain = { .seed = build->recipe->seed, .layout = LBF_LAYOUT_RIBBON };
	double bits = STAGE_BITS_MAX;

	if (build->recipe->size)
		bits = clamp_t(double, 8 * STAGE_SIZE_SHARE * build->recipe->size / shapes->count,
			       STAGE_BITS_MIN, STAGE_BITS_MAX);
	return lbf_build_set(shapes, &plain,
			     (struct lbf_goal){ .rate = exp2(-bits), .layout = plain.layout }, 0,
			     image, error);
}

static int write_sets(const struct build *build, struct lbf_buffer *image, struct lbf_error *error)
{
	const struct lbf_recipe *recipe = build->recipe;
	/* Stored rates are rounded up, and must still be within the goal. */
	double rate = recipe->size ? 0 :
				     (recipe->rate ?: LBF_DEFAULT_RATE) *
					     exp2(-1.0 / (1 << LBF_RATE_SHIFT));

	lbf_write_image_start(image, build->corpus, build->sets + build->staged, recipe->seed);
	if (build->staged && write_stage(build, image, error))
		return -1;
	for (u32 set = 0; set < build->sets; set++) {
		double share = rate_share(build, set);
		struct lbf_goal goal = {
			.rate = rate * share,
			.worst_rate = recipe->worst_rate < 1 ? recipe->worst_rate * share : 1,
			.layout = recipe->layout,
		};

		if (lbf_build_set(&build->keylists[set], recipe, goal,
				  size_share(build, set, image->size), image, error))
			return -1;
	}
	lbf_write_image_end(image);
	return image->failed ? lbf_fail_memory(error) : 0;
}

/* By the whole lookup, as the kernel will run it, and without the allow entries. */
static bool is_reached(const struct verification *verification, const struct lbf_key_cursor *key)
{
	struct lbf_query query = key->query;
	u8 subdomain[2 + LBF_HOST_MAX] = "a.";

	if (query.domain == LBF_DOMAIN_HOST && key->scope == LBF_SCOPE_BELOW) {
		memcpy(subdomain + 2, query.text, min_t(u32, query.length, LBF_HOST_MAX));
		query = lbf_host_query(subdomain, 2 + min_t(u32, query.length, LBF_HOST_MAX));
	}
	return verification->matcher->hits(verification->image, &query);
}

static int verify_batch(void *context, size_t batch, struct lbf_error *error)
{
	const struct verification *verification = context;
	struct lbf_key_cursor cursor = lbf_keylist_batch(verification->keylist, batch);
	const struct lbf_image *image = verification->image;
	struct lbf_key_cursor ahead = cursor;
	const struct lbf_set *set = &image->sets[verification->keylist->domain];
	bool prefetching = lbf_prefetch_pays(set, true);
	char shown[256];

	while (lbf_keylist_next(verification->keylist, &cursor)) {
		while (prefetching &&
		       ahead.index + 1 <
			       min_t(size_t, cursor.index + LBF_PREFETCH_KEYS, ahead.end) &&
		       lbf_keylist_next(verification->keylist, &ahead))
			lbf_prefetch_probe(image->bytes, set,
					   lbf_keylist_probe(verification->keylist, &ahead).hash,
					   true);
		if (!is_reached(verification, &cursor))
			return lbf_fail(error, "internal error: the filter would let '%s' pass",
					lbf_escape(shown, sizeof(shown), cursor.query.text,
						   cursor.query.length));
	}
	return 0;
}

static int verify(const struct build *build, const struct lbf_buffer *bytes,
		  struct lbf_error *error)
{
	const struct lbf_recipe *recipe = build->recipe;
	struct lbf_image image;
	const char *cause = lbf_image_open(&image, bytes->data, bytes->size);
	bool learned = false;

	if (cause)
		return lbf_fail(error, "cannot finish the filter: %s", cause);
	lbf_progress(recipe, "checking every key");
	for (const struct lbf_keylist *keylist = build->keylists;
	     keylist < build->keylists + build->sets + build->staged; keylist++) {
		if (lbf_parallel(keylist->batches, verify_batch,
				 &(struct verification){ &image, keylist, lbf_matcher_at(0) },
				 error))
			return -1;
		learned |= image.sets[keylist->domain].learner == recipe->learner;
	}
	if (!learned && recipe->learner != LBF_LEARNER_AUTO)
		return lbf_fail(
			error,
			"no %s model fits: the size is too small for one, or --benign has too few unlisted examples of the lists' sort; try --learner auto",
			lbf_learner_labels[recipe->learner]);
	return 0;
}

static int check_recipe(const struct lbf_corpus *corpus, const struct lbf_recipe *recipe,
			struct lbf_error *error)
{
	const struct lbf_trainer *trainer;
	const char *learner;
	size_t benign = 0;

	if (recipe->rate && recipe->size)
		return lbf_fail(error, "give a rate or a size, not both");
	if (recipe->worst_rate && recipe->layout != LBF_LAYOUT_RIBBON && recipe->worst_rate < 1)
		return lbf_fail(error, "only the ribbon layout can cap the worst rate");
	if (recipe->learner == LBF_LEARNER_AUTO || recipe->learner == LBF_LEARNER_NONE)
		return 0;
	trainer = lbf_trainer_of(recipe->learner);
	learner = lbf_learner_labels[recipe->learner];
	for (u32 domain = 0; domain < LBF_DOMAINS; domain++)
		benign += corpus->domains[domain].benign.count;
	if (!trainer)
		return lbf_fail(error, "this build of lbf cannot train the %s learner", learner);
	if (recipe->layout == LBF_LAYOUT_BLOOM)
		return lbf_fail(error, "the bloom layout has no model, so it takes no learner");
	if (corpus->kind == LBF_KIND_FILE && !corpus->domains[LBF_DOMAIN_SAMPLE].listed.count)
		return lbf_fail(error, "digests give the %s learner nothing; it needs sample files",
				learner);
	if ((corpus->kind == LBF_KIND_ROW || corpus->kind == LBF_KIND_FILE) && !trainer->takes_rows)
		return lbf_fail(error, "the %s learner reads text, and %ss have only numbers",
				learner, lbf_kind_labels[corpus->kind]);
	if (!benign)
		return lbf_fail(error,
				"the %s learner needs innocent examples; give them with --benign",
				learner);
	return 0;
}

int lbf_build_image(const struct lbf_corpus *corpus, const struct lbf_recipe *recipe,
		    struct lbf_buffer *image, struct lbf_error *error)
{
	struct build build = { .corpus = corpus, .recipe = recipe };
	int status = check_recipe(corpus, recipe, error) || gather_sets(&build, error) ||
		     write_sets(&build, image, error) || verify(&build, image, error);

	for (u32 set = 0; set < build.sets + build.staged; set++)
		lbf_keylist_free(&build.keylists[set]);
	return -status;
}
