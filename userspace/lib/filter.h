/* SPDX-License-Identifier: GPL-2.0 */
/* The inside of an open filter, for our own programs. */
#ifndef LBF_LIB_FILTER_H
#define LBF_LIB_FILTER_H

#include <lbf/file/match.h>
#include <lbf/filter/image.h>
#include <lbf/filter/walk.h>

#include "lib/liblbf.h"

/* The core's lookups, compiled for one sort of CPU. */
struct lbf_matcher {
	const char *name;
	bool (*host)(const struct lbf_image *image, const u8 *name, u32 length);
	bool (*query)(const struct lbf_image *image, const struct lbf_query *query);
	/* Within the query's own domain, whatever the exact table says. */
	bool (*hits)(const struct lbf_image *image, const struct lbf_query *query);
	void (*hosts)(const struct lbf_image *image, const struct lbf_text *hosts, size_t count,
		      bool *matches);
	void (*queries)(const struct lbf_image *image, const struct lbf_query *queries,
			size_t count, bool *matches);
};

struct lbf_filter {
	struct lbf_matcher matcher;
	struct lbf_image image;
};

/* Those that this CPU can run, fastest first, and then NULL. The last is plain C. */
const struct lbf_matcher *lbf_matcher_at(size_t index);

/* Takes over @image, which came from malloc(), even if it fails. @name is for the message. */
struct lbf_filter *lbf_filter_adopt(void *image, size_t size, const char *name,
				    struct lbf_error *error);

static inline bool lbf_filter_match_query(const struct lbf_filter *filter,
					  const struct lbf_query *query)
{
	return filter->matcher.query(&filter->image, query);
}

#endif
