// SPDX-License-Identifier: GPL-2.0
/* From the copies of the inputs to an image and its index. */
#include "builder/pipeline.h"
#include "cli/report/report.h"
#include "daemon/job/job.h"
#include "lib/error.h"
#include "lib/labels.h"

/* What a build takes beyond its corpus, with a margin. */
#define BUILD_BYTES (2 << 20)
#define BUILD_BYTES_A_KEY 7
#define TRAINING_BYTES (2 << 20)
#define TRAINING_BYTES_AN_EXAMPLE 48
#define EXAMPLES_MIN 10000

struct build {
	struct lbf_pipeline pipeline; /* first, for review() */
	struct job *job;
	size_t sampled;
	struct lbf_source files[INPUTS_MAX + 1];
	struct lbf_recipe recipe;
	struct lbf_keys suffixes;
	struct lbf_set_record records[LBF_DOMAINS];
};

static void name_files(struct build *build, const char *sample)
{
	const struct filter_config *filter = build->job->filter;
	struct lbf_sources *sources = &build->pipeline.sources;

	*sources = filter->sources;
	sources->files = build->files;
	for (size_t i = 0; i < filter->sources.count; i++) {
		build->files[i] = filter->inputs[i];
		build->files[i].path = build->job->files[i];
	}
	if (sample)
		build->files[sources->count++] = (struct lbf_source){
			.path = sample, .name = "the sample of traffic", .role = LBF_ROLE_BENIGN
		};
}

/* The first build has nothing to compare with, and takes the lists as they are. */
static int accept_suffixes(struct build *build, struct lbf_error *error)
{
	const struct job *job = build->job;
	json_t *suffix;
	size_t i;

	if (!job->history.current.record || (job->flags & JOB_ACCEPT))
		return 0;
	build->pipeline.sources.platforms = &build->suffixes;
	lbf_for_each_key(key, &job->filter->suffixes)
		if (lbf_keys_add(&build->suffixes, key.text, key.length, LBF_SCOPE_TREE, error))
			return -1;
	json_array_foreach(json_object_get(job->history.current.record, "suffixes"), i, suffix)
		if (json_is_string(suffix) &&
		    lbf_keys_add(&build->suffixes, json_string_value(suffix),
				 json_string_length(suffix), LBF_SCOPE_TREE, error))
			return -1;
	return 0;
}

static json_t *keys_json(const struct lbf_keys *keys)
{
	json_t *array = json_array();

	lbf_for_each_key(key, keys)
		json_array_append_new(array, lbf_json_text(key.text, key.length));
	return array;
}

/* An allow list that was cut short would block the innocent. One's own is edited at will. */
static bool is_guarded(const struct lbf_source *input)
{
	return input->role == LBF_ROLE_LIST ||
	       (input->role == LBF_ROLE_ALLOW && is_url(input->path));
}

static int check_lists(struct build *build, struct lbf_error *error)
{
	const struct lbf_summary *summary = &build->pipeline.summary;
	struct job *job = build->job;
	const json_t *before = json_object_get(job->history.current.record, "inputs");

	for (size_t i = 0; summary->files && i < job->filter->sources.count; i++) {
		const struct lbf_file_summary *file = &summary->files[i];
		size_t former = lbf_json_integer(json_object_get(before, job->files[i]), "entries");

		if (is_guarded(&job->filter->inputs[i]) &&
		    job_check_loss(job, file->name, former, file->entries, error))
			return -1;
		json_object_set_new(
			json_object_get(json_object_get(job->record, "inputs"), job->files[i]),
			"entries", json_integer(file->entries));
	}
	json_object_set_new(job->record, "suffixes", keys_json(&summary->platforms));
	json_object_set_new(job->record, "held_back", keys_json(&summary->held_back));
	return 0;
}

/* A model is the one part of a build that can do with less. */
static void fit_training(struct build *build)
{
	const struct job *job = build->job;
	uint64_t spare = job_spare_memory(job->config);
	uint64_t fixed =
		BUILD_BYTES + TRAINING_BYTES + BUILD_BYTES_A_KEY * build->pipeline.summary.taken;
	uint64_t examples = (spare - min_t(u64, spare, fixed)) / TRAINING_BYTES_AN_EXAMPLE;
	bool has_benign = build->sampled >= LEARNING_NAMES_MIN || job->filter->sources.label_column;

	for (size_t i = 0; i < job->filter->sources.count; i++)
		has_benign |= job->filter->inputs[i].role == LBF_ROLE_BENIGN;
	build->recipe.sample_most = min_t(u64, examples, LBF_SAMPLE_MOST);
	if (examples < EXAMPLES_MIN || (!has_benign && config_learns(job->config, job->filter)))
		build->recipe.learner = LBF_LEARNER_NONE;
}

/* A summary quotes examples, and no sampled name may reach a log or a report. */
static void hide_sample(struct lbf_summary *summary)
{
	struct lbf_file_summary *sample = &summary->files[summary->file_count - 1];

	memset(sample->skipped, 0, sizeof(sample->skipped));
	summary->benign_under_parent = 0;
}

static int write_report(const struct lbf_pipeline *pipeline, struct lbf_error *error)
{
	struct lbf_filter *filter =
		lbf_filter_open_memory(pipeline->image.data, pipeline->image.size, error);
	int status = filter ? 0 : -1;

	if (filter && report_build_page(STORE_REPORT, filter, pipeline->recipe, &pipeline->summary))
		status = lbf_fail(error, "cannot write the report");
	lbf_filter_close(filter);
	return status;
}

static int review(struct lbf_pipeline *pipeline, struct lbf_error *error)
{
	struct build *build = (struct build *)pipeline;

	if (check_lists(build, error))
		return -1;
	if (build->sampled && pipeline->summary.files)
		hide_sample(&pipeline->summary);
	if (!(build->job->flags & JOB_RETRAIN))
		lbf_summary_print(&pipeline->summary, stderr);
	fit_training(build);
	return 0;
}

int job_build(struct job *job, const char *sample, size_t sampled, struct lbf_error *error)
{
	struct build build = {
		.pipeline = { .recipe = &build.recipe,
			      .output = STORE_IMAGE,
			      .index = job->filter->index,
			      .review = review },
		.job = job,
		.sampled = sampled,
		.recipe = job->filter->recipe,
	};
	int status;

	name_files(&build, sample);
	build.recipe.records = job->filter->report ? build.records : NULL;
	status = accept_suffixes(&build, error) ?: lbf_pipeline_run(&build.pipeline, error);
	if (!status && job->filter->report)
		status = write_report(&build.pipeline, error);
	lbf_keys_free(&build.suffixes);
	lbf_summary_free(&build.pipeline.summary);
	free(build.pipeline.image.data);
	for (size_t domain = 0; domain < LBF_DOMAINS; domain++)
		free(build.records[domain].outcomes.data);
	return status;
}
