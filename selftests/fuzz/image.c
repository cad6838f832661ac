// SPDX-License-Identifier: GPL-2.0
/* Whatever validation accepts is safe to query. The size and the checksum are put right first. */
#include <lbf/filter/validate.h>

#include "fuzz/fuzz.h"
#include "lib/explain.h"
#include "lib/filter.h"

static volatile s32 sink;

/* A query seldom gets past the front store, so each probe goes to the model and its region too. */
static bool force(const void *context, const struct lbf_probe *probe)
{
	const struct lbf_image *image = context;
	const struct lbf_set *set = &image->sets[probe->domain];

	sink = lbf_set_region_holds(image->bytes, set, lbf_set_score(image->bytes, set, probe),
				    probe->hash);
	return false;
}

/* The library's vector code, and its explanation, must give the answer that the kernel would. */
static void compare(const struct lbf_image *image, const struct lbf_query *query)
{
	struct lbf_text host = { (const char *)query->text, query->length };
	bool is_digest = lbf_is_digest(query), match;
	bool expected = is_digest ? lbf_digest_match(image, query) : lbf_match(image, query);
	struct lbf_explanation explanation;
	const struct lbf_matcher *matcher;

	for (size_t i = 0; (matcher = lbf_matcher_at(i)); i++) {
		assert(matcher->query(image, query) == expected);
		if (query->domain != LBF_DOMAIN_HOST)
			continue;
		matcher->hosts(image, &host, 1, &match);
		assert(match == expected);
	}
	lbf_explain(image, query, &explanation);
	assert(is_digest || explanation.match == expected);
}

static void ask(const struct lbf_image *image, u8 domain, const void *text, u32 length, s32 feature)
{
	const struct lbf_set *set = &image->sets[domain];
	struct lbf_query query = { fuzz_copy(text, length), NULL, length, domain };
	s32 features[LBF_FEATURES_MAX];

	for (u32 i = 0; i < set->feature_count; i++)
		features[i] = i % 3 == 2 ? ~feature : feature;
	if (lbf_domain_has_features(domain))
		query.features = fuzz_copy(features, set->feature_count * sizeof(s32));
	sink = lbf_match(image, &query);
	if (!lbf_domain_is_digest(domain) || lbf_is_digest(&query))
		compare(image, &query);
	if (set->present && (domain != LBF_DOMAIN_HOST || length <= LBF_HOST_MAX + 1)) {
		sink = lbf_query_rule(image, &query);
		lbf_walk(&set->key, &set->reach, &query, force, image);
	}
	free((void *)query.text);
	free((void *)query.features);
}

static int learn(void *file, struct lbf_facts *facts, u32 wanted)
{
	facts->known |= wanted;
	return 0;
}

static void ask_of_file(const struct lbf_image *image)
{
	struct lbf_facts facts = { .size = image->largest };
	struct lbf_subject subject = { &facts, learn, NULL };

	sink = lbf_file_match(image, lbf_file_suspects(image, facts.size), &subject);
	sink = lbf_image_is_weak(image);
}

static void ask_all(const struct lbf_image *image)
{
	static const char *const texts[] = { "", "allowed.test", "A.b..c.d-365.click.",
					     "a.test:8080/b/c.html?d=e" };
	static const s32 features[] = { 0, 0x7fffffff, -0x7fffffff - 1, 300 };
	const u8 *end = image->bytes.data + image->bytes.size;
	u32 tail = min_t(u32, image->bytes.size, image->seed % 512);

	for (u32 domain = 0; domain < LBF_DOMAINS; domain++) {
		/* The kernel asks any filter about a host, whatever its sets. */
		if (lbf_domain_kind(domain) != image->kind && domain != LBF_DOMAIN_HOST)
			continue;
		for (u32 i = 0; i < ARRAY_SIZE(texts); i++)
			ask(image, domain, texts[i], strlen(texts[i]), features[i]);
		/* Keys that the fuzzer chooses. */
		ask(image, domain, end - tail, tail, image->seed >> 32);
		ask(image, domain, end - lbf_digest_size(domain), lbf_digest_size(domain), 1);
	}
	if (image->kind == LBF_KIND_FILE)
		ask_of_file(image);
}

static void describe(const struct lbf_filter *filter)
{
	struct lbf_filter_info info = { .size = sizeof(info) };

	lbf_filter_get_info(filter, &info);
	assert(info.kind && info.layout && info.learner);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u8 *bytes = fuzz_copy(data, size);
	struct lbf_filter *filter;
	struct lbf_error error;
	__le64 checksum;

	if (size >= sizeof(struct lbf_image_header) + sizeof(checksum)) {
		((struct lbf_image_header *)bytes)->size = cpu_to_le32(size);
		checksum = cpu_to_le64(lbf_image_checksum(bytes, size - sizeof(checksum)));
		memcpy(bytes + size - sizeof(checksum), &checksum, sizeof(checksum));
	}
	filter = lbf_filter_adopt(bytes, size, NULL, &error);
	if (!filter)
		return 0;
	describe(filter);
	ask_all(&filter->image);
	lbf_filter_close(filter);
	return 0;
}
