// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/stat.h>

#include "daemon/guards.h"
#include "lib/error.h"

struct survey {
	const struct filter_config *filter;
	char *unwanted[LBF_GUARDS_MAX];
	size_t count;
};

static bool is_wanted(const struct filter_config *filter, const char *directory)
{
	struct stat guarded, wanted;

	if (stat(directory, &guarded))
		return false;
	for (size_t i = 0; i < filter->guard_count; i++)
		if (!stat(filter->guards[i], &wanted) && guarded.st_dev == wanted.st_dev &&
		    guarded.st_ino == wanted.st_ino)
			return true;
	return false;
}

static void note_guard(const struct lbf_guard_status *guard, void *context)
{
	struct survey *survey = context;
	char *directory;

	if (strcmp(guard->filter, survey->filter->name) != 0 || survey->count == LBF_GUARDS_MAX ||
	    is_wanted(survey->filter, guard->options.directory))
		return;
	directory = strdup(guard->options.directory);
	if (directory)
		survey->unwanted[survey->count++] = directory;
}

void guards_loosen(struct lbf_kernel *kernel, const struct filter_config *filter)
{
	struct survey survey = { .filter = filter };
	struct lbf_error ignored;

	lbf_kernel_guards(kernel, note_guard, &survey, NULL);
	for (size_t i = 0; i < survey.count; i++) {
		lbf_kernel_unguard(kernel, filter->name, survey.unwanted[i], NULL);
		free(survey.unwanted[i]);
	}
	if (filter->confirm == CHOICE_NO || filter->policy.options.action == LBF_ACTION_LOG)
		guards_set(kernel, filter, &ignored);
}

/* The kernel refuses a weak filter, or one that lists a vital program, here and at each load. */
int guards_set(struct lbf_kernel *kernel, const struct filter_config *filter,
	       struct lbf_error *error)
{
	struct lbf_guard_options options = { .size = sizeof(options),
					     .action = filter->policy.options.action,
					     .weak = filter->confirm == CHOICE_NO };

	for (size_t i = 0; i < filter->guard_count; i++) {
		options.directory = filter->guards[i];
		if (lbf_kernel_guard(kernel, filter->name, &options, error))
			return lbf_fail(error, "cannot guard %s: %s", options.directory,
					error->message);
	}
	return 0;
}
