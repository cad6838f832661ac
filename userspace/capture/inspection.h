/* SPDX-License-Identifier: GPL-2.0 */
/* The module's inspection, with a flow table for userspace. */
#ifndef LBF_CAPTURE_INSPECTION_H
#define LBF_CAPTURE_INSPECTION_H

#include <lbf/inspect/inspector.h>

#include "lib/error.h"

struct lbf_inspection;

struct lbf_inspection_options {
	/* Returns true to refuse the name. */
	bool (*judge)(void *context, const struct lbf_name *name);
	void *context;
	size_t memory; /* for reassembly; 0 means 256 MiB */
};

/* What follows a link's own header. */
struct lbf_frame {
	const u8 *bytes;
	u32 length;
	u16 type; /* as in Ethernet */
	u64 second;
};

struct lbf_inspection *lbf_inspection_new(const struct lbf_inspection_options *options,
					  struct lbf_error *error);
enum lbf_outcome lbf_inspection_feed(struct lbf_inspection *inspection,
				     const struct lbf_frame *frame);
u64 lbf_inspection_count(const struct lbf_inspection *inspection, enum lbf_net_counter counter);
void lbf_inspection_free(struct lbf_inspection *inspection);

#endif
