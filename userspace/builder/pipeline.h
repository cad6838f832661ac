/* SPDX-License-Identifier: GPL-2.0 */
/* From sources to an image and its files, for "lbf build", lbfd and liblbf-build. */
#ifndef LBF_BUILDER_PIPELINE_H
#define LBF_BUILDER_PIPELINE_H

#include "lists/read.h"
#include "train/build.h"

struct lbf_pipeline {
	struct lbf_sources sources;
	const struct lbf_recipe *recipe;
	const char *output; /* NULL to write nothing */
	bool index; /* write one beside @output */
	/* If set, sees @summary before the build, and may refuse the lists or change the recipe. */
	int (*review)(struct lbf_pipeline *pipeline, struct lbf_error *error);

	/* The outcome, which the caller frees, after a failure too. */
	struct lbf_summary summary;
	struct lbf_buffer image;
};

int lbf_pipeline_run(struct lbf_pipeline *pipeline, struct lbf_error *error);

/* Fails if writing to @path would replace one of @sources. */
int lbf_check_output(const struct lbf_sources *sources, const char *path, struct lbf_error *error);

#endif
