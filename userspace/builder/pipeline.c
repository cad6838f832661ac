// SPDX-License-Identifier: GPL-2.0
#include <limits.h>

#include "builder/pipeline.h"
#include "lib/error.h"
#include "lib/file.h"
#include "lists/index/write.h"

static bool is_input(const struct lbf_sources *sources, const char *path)
{
	for (size_t i = 0; i < sources->count; i++)
		if (lbf_file_is_same(path, sources->files[i].path))
			return true;
	return false;
}

int lbf_check_output(const struct lbf_sources *sources, const char *path, struct lbf_error *error)
{
	if (is_input(sources, path))
		return lbf_fail(error, "%s is one of the inputs; write to another file", path);
	return 0;
}

static int start_index(struct lbf_pipeline *pipeline, struct lbf_error *error)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s" LBF_INDEX_SUFFIX, pipeline->output);
	if (is_input(&pipeline->sources, path))
		return lbf_fail(
			error,
			"%s is one of the inputs, and the index would replace it; choose another output",
			path);
	pipeline->sources.index =
		lbf_index_writer_create(pipeline->output, pipeline->recipe->seed, error);
	return pipeline->sources.index ? 0 : -1;
}

static int build(struct lbf_pipeline *pipeline, struct lbf_error *error)
{
	struct lbf_corpus corpus;
	int status;

	lbf_progress(pipeline->recipe, "reading the lists");
	if (lbf_corpus_read(&corpus, &pipeline->sources, &pipeline->summary, error))
		return -1;
	status = pipeline->review ? pipeline->review(pipeline, error) : 0;
	status = status ?: lbf_build_image(&corpus, pipeline->recipe, &pipeline->image, error);
	lbf_corpus_free(&corpus);
	return status;
}

static int write_files(struct lbf_pipeline *pipeline, struct lbf_error *error)
{
	const struct lbf_buffer *image = &pipeline->image;

	if (pipeline->index &&
	    lbf_index_writer_commit(pipeline->sources.index, image->data, image->size, error))
		return -1;
	return lbf_file_replace(pipeline->output, image->data, image->size, error);
}

int lbf_pipeline_run(struct lbf_pipeline *pipeline, struct lbf_error *error)
{
	int status;

	if (!pipeline->output)
		return build(pipeline, error);
	if (lbf_check_output(&pipeline->sources, pipeline->output, error) ||
	    (pipeline->index && start_index(pipeline, error)))
		return -1;
	status = build(pipeline, error) ?: write_files(pipeline, error);
	lbf_index_writer_free(pipeline->sources.index);
	pipeline->sources.index = NULL;
	return status;
}
