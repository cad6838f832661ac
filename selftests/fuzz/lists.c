// SPDX-License-Identifier: GPL-2.0
/* A file in any syntax. Its first byte chooses the kind of filter, and what the file is for. */
#include <lbf/filter/url.h>

#include "fuzz/fuzz.h"
#include "lists/read.h"

/* No walk would reach a key with a longer host. */
static void check_keys(const struct lbf_entries *domains)
{
	lbf_for_each_key(key, &domains[LBF_DOMAIN_HOST].listed)
		assert(key.length && key.length <= LBF_HOST_MAX);
	lbf_for_each_key(key, &domains[LBF_DOMAIN_URL].listed)
		assert(lbf_url_host_length(key.text, key.length) <= LBF_URL_HOST_MAX);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct lbf_source files[2] = { 0 };
	struct lbf_sources sources = { .files = files, .count = 1 };
	struct lbf_error error = { 0 };
	struct lbf_summary summary;
	struct lbf_corpus corpus;

	if (!size)
		return 0;
	sources.kind = data[0] % LBF_KINDS;
	sources.count += !!(data[0] & 4);
	files[0].path = fuzz_save(data + 1, size - 1);
	files[1].path = files[0].path;
	files[1].role = data[0] & 8 ? LBF_ROLE_ALLOW : LBF_ROLE_BENIGN;
	if (lbf_corpus_read(&corpus, &sources, &summary, &error)) {
		assert(*error.message);
		return 0;
	}
	check_keys(corpus.domains);
	lbf_corpus_free(&corpus);
	lbf_summary_free(&summary);
	return 0;
}
