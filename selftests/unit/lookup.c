// SPDX-License-Identifier: GPL-2.0
/* Built filters against a plain search of the list, in every variant that this CPU runs. */
#include <ctype.h>
#include <search.h>

#include <lbf/filter/lookup.h>

#include "lib/filter.h"
#include "lib/match/prefetch.h"
#include "support/synthetic.h"
#include "train/build.h"
#include "train/random.h"

#include <kselftest_harness.h>

#define BATCH 1000
#define NAME_SIZE 300
#define MANY_KEYS 36000 /* enough for interleaved ribbons of every width */

struct list {
	struct lbf_corpus corpus;
	void *tree; /* of "SCOPE name" */
};

static int compare_texts(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool has_entry(const struct list *list, enum lbf_scope scope, const char *name)
{
	char entry[NAME_SIZE + 2];

	snprintf(entry, sizeof(entry), "%c%s", '0' + scope, name);
	return tfind(entry, &list->tree, compare_texts);
}

static bool plainly_matches(const struct list *list, const char *name)
{
	if (has_entry(list, LBF_SCOPE_TREE, name) || has_entry(list, LBF_SCOPE_EXACT, name))
		return true;
	while ((name = strchr(name, '.')) && name++)
		if (has_entry(list, LBF_SCOPE_TREE, name) || has_entry(list, LBF_SCOPE_BELOW, name))
			return true;
	return false;
}

/* Few letters, so that names meet; labels of any length, so that they straddle hash blocks. */
static size_t random_name(u64 *random, char *name)
{
	size_t length = 0;

	for (u32 labels = 2 + lbf_random_below(random, 3); labels--;) {
		u32 size = lbf_random_below(random, 8) ? 1 + lbf_random_below(random, 9) :
							 1 + lbf_random_below(random, 50);

		while (size--)
			name[length++] = "abcd0-"[lbf_random_below(random, 6)];
		name[length++] = '.';
	}
	name[--length] = '\0';
	return length;
}

static void make_list(struct list *list, size_t count, u32 scopes)
{
	struct lbf_keys *keys = &list->corpus.domains[LBF_DOMAIN_HOST].listed;
	u64 random = count;

	*list = (struct list){ 0 };
	while (keys->count < count) {
		enum lbf_scope scope = lbf_random_below(&random, scopes);
		char entry[NAME_SIZE] = { '0' + scope };
		size_t length = random_name(&random, entry + 1);

		if (!has_entry(list, scope, entry + 1) &&
		    (lbf_keys_add(keys, entry + 1, length, scope, NULL) ||
		     !tsearch(strdup(entry), &list->tree, compare_texts)))
			abort();
	}
}

static struct lbf_filter *build(const struct lbf_corpus *corpus, struct lbf_recipe recipe)
{
	struct lbf_buffer image = { 0 };
	struct lbf_error error;

	if (lbf_build_image(corpus, &recipe, &image, &error)) {
		free(image.data);
		return NULL;
	}
	return lbf_filter_adopt(image.data, image.size, NULL, NULL);
}

/* -1 if the variants disagree. The name has a block to itself, so ASan sees any read beside it. */
static int verdict(const struct lbf_filter *filter, const char *name, size_t length)
{
	u8 *alone = memcpy(malloc(length ?: 1), name, length);
	int general = lbf_any_host_hits(&filter->image, alone, length);

	for (size_t i = 0; lbf_matcher_at(i); i++) {
		bool in_batch;

		lbf_matcher_at(i)->hosts(&filter->image,
					 &(struct lbf_text){ (char *)alone, length }, 1, &in_batch);
		if (lbf_matcher_at(i)->host(&filter->image, alone, length) != general ||
		    in_batch != general)
			general = -1;
	}
	free(alone);
	return general;
}

static void check_spellings(struct __test_metadata *_metadata, const struct list *list,
			    const struct lbf_filter *filter, char *name)
{
	size_t length = strlen(name);
	int expected = plainly_matches(list, name);

	ASSERT_EQ(expected, verdict(filter, name, length)) TH_LOG("%s", name);
	for (size_t i = 0; i < length; i += 2)
		name[i] = toupper(name[i]);
	name[length] = '.';
	ASSERT_EQ(expected, verdict(filter, name, length + 1)) TH_LOG("%.*s", (int)length, name);
}

static void check_against_list(struct __test_metadata *_metadata, size_t count, u32 scopes)
{
	char name[NAME_SIZE];
	struct lbf_filter *filter;
	struct list list;
	u64 random = 7;

	make_list(&list, count, scopes);
	filter = build(&list.corpus, (struct lbf_recipe){ .seed = count });
	ASSERT_NE(NULL, filter);
	EXPECT_EQ(scopes == 1, filter->image.sets[LBF_DOMAIN_HOST].is_usual);
	lbf_for_each_key(key, &list.corpus.domains[LBF_DOMAIN_HOST].listed) {
		static const char *const prefixes[] = { "", "www.", "x",
							"a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q." };
		u32 cut = lbf_random_below(&random, 4) ? 0 : lbf_random_below(&random, key.length);

		if (lbf_random_below(&random, count) > 4000)
			continue;
		snprintf(name, sizeof(name), "%s%.*s",
			 prefixes[lbf_random_below(&random, ARRAY_SIZE(prefixes))],
			 (int)(key.length - cut), key.text + cut);
		check_spellings(_metadata, &list, filter, name);
		random_name(&random, name);
		check_spellings(_metadata, &list, filter, name);
	}
	EXPECT_EQ(0, verdict(filter, "", 0));
	EXPECT_EQ(0, verdict(filter, "...", 3));
	lbf_filter_close(filter);
	tdestroy(list.tree, free);
	lbf_corpus_free(&list.corpus);
}

TEST(subtrees_match_as_the_list_says)
{
	check_against_list(_metadata, MANY_KEYS, 1);
}

TEST(every_scope_matches_as_the_list_says)
{
	check_against_list(_metadata, 3000, LBF_SCOPES);
}

/* At this rate hundreds of them would match without the known-good plane. */
TEST(benign_names_their_parents_and_public_suffixes_never_match)
{
	struct lbf_public_suffixes *suffixes = lbf_public_suffixes_open(NULL);
	size_t strangers = 0, matches = 0;
	char name[NAME_SIZE];
	struct lbf_filter *filter;
	struct lbf_keys *benign;
	struct list list;
	u64 random = 9;

	make_list(&list, 3000, LBF_SCOPES);
	benign = &list.corpus.domains[LBF_DOMAIN_HOST].benign;
	while (benign->count < 5000)
		ASSERT_EQ(0, lbf_keys_add(benign, name, random_name(&random, name), LBF_SCOPE_EXACT,
					  NULL));
	filter = build(&list.corpus,
		       (struct lbf_recipe){ .rate = 0.1, .learner = LBF_LEARNER_NGRAM });
	ASSERT_NE(NULL, filter);
	lbf_for_each_key(key, benign) {
		snprintf(name, sizeof(name), ".%.*s", (int)key.length, key.text);
		for (char *parent = name; (parent = strchr(parent, '.')) && parent++;)
			ASSERT_EQ(plainly_matches(&list, parent),
				  verdict(filter, parent, strlen(parent)));
	}
	lbf_for_each_key(suffix, lbf_public_suffixes_all(suffixes))
		ASSERT_EQ(0, verdict(filter, (const char *)suffix.text, suffix.length));
	for (; strangers < 10000; strangers++) {
		size_t length = random_name(&random, name);

		matches += verdict(filter, name, length) - plainly_matches(&list, name);
	}
	EXPECT_GT(strangers / 9, matches);
	EXPECT_LT(strangers / 50, matches);
	lbf_filter_close(filter);
	lbf_public_suffixes_close(suffixes);
	tdestroy(list.tree, free);
	lbf_corpus_free(&list.corpus);
}

TEST(the_front_turns_away_a_benign_name_that_would_match)
{
	struct lbf_recipe recipe = { .rate = 0x1p-20, .learner = LBF_LEARNER_NONE };
	struct lbf_filter *filter;
	char name[NAME_SIZE];
	struct list list;
	size_t length;
	u32 number = 0;

	make_list(&list, 500, 1);
	/* With one probe a name before and after, the plan and so the other stores stay the same. */
	ASSERT_EQ(0, lbf_keys_add(&list.corpus.domains[LBF_DOMAIN_HOST].benign, "x.test", 6,
				  LBF_SCOPE_EXACT, NULL));
	filter = build(&list.corpus, recipe);
	ASSERT_NE(NULL, filter);
	do
		length = snprintf(name, sizeof(name), "x%u.test", number++);
	while (!lbf_filter_match_host(filter, name, length));
	lbf_filter_close(filter);
	ASSERT_EQ(0, lbf_keys_add(&list.corpus.domains[LBF_DOMAIN_HOST].benign, name, length,
				  LBF_SCOPE_EXACT, NULL));
	filter = build(&list.corpus, recipe);
	ASSERT_NE(NULL, filter);
	EXPECT_EQ(0, filter->image.sets[LBF_DOMAIN_HOST].known_good);
	EXPECT_EQ(0, verdict(filter, name, length));
	lbf_filter_close(filter);
	tdestroy(list.tree, free);
	lbf_corpus_free(&list.corpus);
}

FIXTURE(weak)
{
	struct list list;
	struct lbf_filter *filter;
};

FIXTURE_SETUP(weak)
{
	make_list(&self->list, MANY_KEYS, 1);
	self->filter = build(&self->list.corpus, (struct lbf_recipe){ .rate = 0.05 });
	ASSERT_NE(NULL, self->filter);
}

FIXTURE_TEARDOWN(weak)
{
	lbf_filter_close(self->filter);
	tdestroy(self->list.tree, free);
	lbf_corpus_free(&self->list.corpus);
}

TEST_F(weak, the_variants_agree_on_false_positives)
{
	size_t matches = 0;
	char name[NAME_SIZE];
	struct lbf_filter *filter = self->filter;
	u64 random = 3;

	ASSERT_TRUE(filter->image.sets[LBF_DOMAIN_HOST].is_usual);
	for (int i = 0; i < 20000; i++) {
		size_t length = random_name(&random, name);
		int match = verdict(filter, name, length);

		ASSERT_NE(-1, match);
		matches += match && !plainly_matches(&self->list, name);
	}
	EXPECT_LT(500, matches);
}

TEST_F(weak, looking_ahead_changes_no_verdict_of_a_batch)
{
	static char names[BATCH][NAME_SIZE];
	struct lbf_query queries[BATCH];
	struct lbf_text hosts[BATCH];
	bool expected[BATCH], matches[BATCH];
	const struct lbf_matcher *matcher;
	struct lbf_filter *filter = self->filter;
	u64 random = 4;

	filter->image.sets[LBF_DOMAIN_HOST].size = LBF_CACHED_SIZE + 1;
	for (size_t i = 0; i < BATCH; i++) {
		hosts[i] = (struct lbf_text){ names[i], random_name(&random, names[i]) };
		queries[i] = (struct lbf_query){ (u8 *)names[i], NULL, hosts[i].length,
						 LBF_DOMAIN_HOST };
		expected[i] = lbf_match(&filter->image, &queries[i]);
	}
	ASSERT_NE(NULL, memchr(expected, true, BATCH / 2));
	for (size_t i = 0; (matcher = lbf_matcher_at(i)); i++) {
		matcher->hosts(&filter->image, hosts, BATCH, matches);
		EXPECT_EQ(0, memcmp(expected, matches, sizeof(matches)));
		memset(matches, 0, sizeof(matches));
		matcher->queries(&filter->image, queries, BATCH, matches);
		EXPECT_EQ(0, memcmp(expected, matches, sizeof(matches)));
	}
}

TEST(hosts_and_urls_share_a_budget)
{
	struct lbf_corpus corpus, urls;

	synthetic_corpus(&corpus, LBF_DOMAIN_HOST, 2000, 1);
	synthetic_corpus(&urls, LBF_DOMAIN_URL, 300, 2);
	corpus.domains[LBF_DOMAIN_URL] = urls.domains[LBF_DOMAIN_URL];
	for (u64 size = 2000; size < 20000; size += size / 2) {
		struct lbf_filter *filter =
			build(&corpus, (struct lbf_recipe){ .size = size, .seed = size });

		ASSERT_NE(NULL, filter);
		EXPECT_GE(size, filter->image.bytes.size);
		EXPECT_LT(min_t(u64, size * 0.97, 9000), filter->image.bytes.size);
		lbf_filter_close(filter);
	}
	lbf_corpus_free(&corpus);
}

TEST_HARNESS_MAIN
