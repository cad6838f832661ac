/* SPDX-License-Identifier: GPL-2.0 */
#ifndef LBF_SELFTESTS_FUZZ_H
#define LBF_SELFTESTS_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <lbf/env.h>

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

/* With nothing to spare at either end, so that ASan sees a stray read. The caller frees it. */
static inline void *fuzz_copy(const void *data, size_t size)
{
	void *copy = malloc(size); /* NOLINT(clang-analyzer-optin.portability.UnixAPI) */

	assert(copy);
	return memcpy(copy, data, size);
}

/* The path of a file that holds @data until the next call. */
static inline const char *fuzz_save(const u8 *data, size_t size)
{
	static char path[32];
	static int file;

	if (!*path) {
		file = memfd_create("input", 0);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
	}
	if (ftruncate(file, 0) || pwrite(file, data, size, 0) != (ssize_t)size)
		abort();
	return path;
}

#endif
