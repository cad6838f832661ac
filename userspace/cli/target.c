// SPDX-License-Identifier: GPL-2.0
#include "cli/module.h"
#include "cli/target.h"
#include "lib/kernel/query.h"

static int open_loaded(struct cli_target *target, const char *argument)
{
	struct lbf_error error;
	size_t size;
	void *image;

	target->name = cli_filter_name(argument);
	target->kernel = cli_open_module();
	if (!target->kernel)
		return CLI_ERROR;
	image = lbf_kernel_read(target->kernel, target->name, &size, &error);
	if (image)
		target->filter = lbf_filter_adopt(image, size, argument, &error);
	if (target->filter)
		return CLI_OK;
	lbf_kernel_close(target->kernel);
	return image ? cli_fail("%s", error.message) : cli_fail("%s: %s", argument, error.message);
}

int cli_target_open(struct cli_target *target, const char *argument)
{
	struct lbf_error error;

	*target = (struct cli_target){ 0 };
	if (*argument == '@')
		return open_loaded(target, argument);
	target->filter = lbf_filter_open(argument, &error);
	return target->filter ? CLI_OK : cli_fail("%s", error.message);
}

static int ask_kernel(struct cli_target *target, const struct lbf_query *queries, size_t count,
		      bool *matches)
{
	u8 *answers = (u8 *)matches;
	struct lbf_error error;

	if (lbf_kernel_answer(target->kernel, target->name, queries, count,
			      target->filter->image.sets[LBF_DOMAIN_ROW].feature_count, answers,
			      &error))
		return cli_fail("@%s: %s", target->name, error.message);
	for (size_t i = 0; i < count; i++)
		matches[i] = answers[i] & LBF_ANSWER_MATCH;
	return CLI_OK;
}

int cli_target_match(struct cli_target *target, const struct lbf_query *queries, size_t count,
		     bool *matches)
{
	if (target->kernel)
		return ask_kernel(target, queries, count, matches);
	target->filter->matcher.queries(&target->filter->image, queries, count, matches);
	return CLI_OK;
}

void cli_target_close(struct cli_target *target)
{
	lbf_kernel_close(target->kernel);
	lbf_filter_close(target->filter);
}
