// SPDX-License-Identifier: GPL-2.0
/* lbfd's configuration. */
#include "daemon/config.h"
#include "fuzz/fuzz.h"

#define PATH "/etc/lbf/lbfd.conf"

static void check_filter(const struct config *config, const struct filter_config *filter)
{
	assert(config_filter(config, filter->name) == filter);
	assert(!strchr(filter->name, '/') && *filter->name != '.');
	assert(filter->sources.count);
	for (size_t i = 0; i < filter->sources.count; i++)
		assert(!is_url(filter->inputs[i].path) ||
		       !strncasecmp(filter->inputs[i].path, "http", 4));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct lbf_error error;
	struct config *config = config_read(fuzz_save(data, size), PATH, &error);

	if (!config) {
		assert(!strncmp(error.message, PATH ":", strlen(PATH ":")));
		return 0;
	}
	for (size_t i = 0; i < config->filter_count; i++)
		check_filter(config, config->filters[i]);
	config_free(config);
	return 0;
}
