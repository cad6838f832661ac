// SPDX-License-Identifier: GPL-2.0
/* Every learner, with every layout and every sort of key, lets no key pass. */
#include <lbf/filter/lookup.h>
#include <lbf/filter/validate.h>

#include "lib/columns.h"
#include "lib/filter.h"
#include "support/synthetic.h"
#include "train/build.h"

#include <kselftest_harness.h>

#define KEYS 200

static size_t count_matches(const struct lbf_image *image, const struct lbf_keys *keys,
			    const s32 *features, enum lbf_domain domain)
{
	size_t matches = 0;

	lbf_for_each_key(key, keys) {
		matches += lbf_match(image,
				     &(struct lbf_query){ key.text, features, key.length, domain });
		features = features ? features + SYNTHETIC_FEATURES : NULL;
	}
	return matches;
}

static void check_pairing(struct __test_metadata *_metadata, const struct lbf_corpus *corpus,
			  enum lbf_domain domain, enum lbf_learner learner, enum lbf_layout layout)
{
	struct lbf_recipe recipe = {
		.rate = 0.01, .seed = layout, .learner = learner, .layout = layout
	};
	const struct lbf_entries *entries = &corpus->domains[domain];
	struct lbf_buffer bytes = { 0 };
	struct lbf_error error;
	struct lbf_image image;

	ASSERT_EQ(0, lbf_build_image(corpus, &recipe, &bytes, &error))
	TH_LOG("learner %d, layout %d: %s", learner, layout, error.message);
	ASSERT_EQ(NULL, lbf_image_open(&image, bytes.data, bytes.size));
	EXPECT_EQ(learner, image.sets[domain].learner);
	EXPECT_EQ(KEYS, count_matches(&image, &entries->listed, entries->listed_features, domain));
	EXPECT_GT(KEYS / 10,
		  count_matches(&image, &entries->benign, entries->benign_features, domain));
	EXPECT_GT(LBF_PACKET_COST_MAX, image.worst_cost);
	free(bytes.data);
}

FIXTURE(pairings)
{
	struct lbf_corpus corpus;
};

FIXTURE_VARIANT(pairings)
{
	enum lbf_domain domain;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(pairings, host) { LBF_DOMAIN_HOST };
FIXTURE_VARIANT_ADD(pairings, url) { LBF_DOMAIN_URL };
FIXTURE_VARIANT_ADD(pairings, text) { LBF_DOMAIN_TEXT };
FIXTURE_VARIANT_ADD(pairings, row) { LBF_DOMAIN_ROW };
/* clang-format on */

FIXTURE_SETUP(pairings)
{
	synthetic_corpus(&self->corpus, variant->domain, KEYS, variant->domain);
}

FIXTURE_TEARDOWN(pairings)
{
	lbf_corpus_free(&self->corpus);
}

/* The time is for emulated machines. */
TEST_F_TIMEOUT(pairings, no_key_passes, 300)
{
	for (u32 learner = LBF_LEARNER_BOOST; learner < LBF_LEARNERS; learner++)
		for (u32 layout = 0; layout < LBF_LAYOUTS; layout++)
			if (layout != LBF_LAYOUT_BLOOM)
				check_pairing(_metadata, &self->corpus, variant->domain, learner,
					      layout);
}

TEST(features_keep_order)
{
	static const double rising[] = { -1e300,     -0x1p64, -1.5,	-1,	-1e-7,
					 0,	     1e-7,    0.999999, 1,	2,
					 0x1p25 - 1, 0x1p25,  0x1p63,	0x1p64, 1e300 };

	for (size_t i = 1; i < ARRAY_SIZE(rising); i++)
		EXPECT_LT(lbf_feature_of(rising[i - 1]), lbf_feature_of(rising[i]));
	/* A spreadsheet keeps fifteen digits. */
	EXPECT_EQ(lbf_feature_of(0x1p63), lbf_feature_of(9.22337203685477e18));
}

TEST(the_library_matches_columns_by_name)
{
	static const char *const names[] = { "F", "e", "d", "c", "b", "a", "extra" };
	struct lbf_recipe recipe = { .rate = 1e-6, .learner = LBF_LEARNER_BOOST };
	struct lbf_column sorted[SYNTHETIC_FEATURES];
	struct lbf_buffer bytes = { 0 };
	struct lbf_columns *columns;
	struct lbf_entries *entries;
	struct lbf_filter *filter;
	struct lbf_corpus corpus;
	struct lbf_error error;
	struct lbf_key key;
	const double values[] = { 0, 1, 7, 2015, 1e12, -2.25 };
	s32 features[SYNTHETIC_FEATURES];
	__le32 signature;

	synthetic_corpus(&corpus, LBF_DOMAIN_ROW, KEYS, 1);
	entries = &corpus.domains[LBF_DOMAIN_ROW];
	for (u32 i = 0; i < SYNTHETIC_FEATURES; i++) {
		sorted[i].name = names[i];
		entries->listed_features[i] = lbf_feature_of(values[SYNTHETIC_FEATURES - 1 - i]);
	}
	signature = cpu_to_le32(lbf_columns_schema(sorted, SYNTHETIC_FEATURES).signature);
	corpus.columns = (char *)&signature;
	corpus.columns_size = sizeof(signature);
	ASSERT_EQ(0, lbf_build_image(&corpus, &recipe, &bytes, &error));
	filter = lbf_filter_adopt(bytes.data, bytes.size, NULL, &error);
	ASSERT_NE(NULL, filter);

	EXPECT_EQ(NULL, lbf_columns_open(filter, names + 1, SYNTHETIC_FEATURES, &error));
	EXPECT_EQ(NULL, lbf_columns_open(filter, names, SYNTHETIC_FEATURES + 1, &error));
	EXPECT_NE(NULL, strstr(error.message, "\"extra\""));
	columns = lbf_columns_open(filter, names, SYNTHETIC_FEATURES, &error);
	ASSERT_NE(NULL, columns);
	lbf_columns_features(columns, values, features);
	EXPECT_EQ(0, memcmp(features, entries->listed_features, sizeof(features)));
	key = lbf_keys_at(&entries->listed, 0);
	EXPECT_TRUE(lbf_columns_match(columns, (const char *)key.text, key.length, values));
	EXPECT_FALSE(lbf_columns_match(columns, "other", 5, values));
	lbf_columns_close(columns);
	lbf_filter_close(filter);
	corpus.columns = NULL;
	lbf_corpus_free(&corpus);
}

TEST_HARNESS_MAIN
