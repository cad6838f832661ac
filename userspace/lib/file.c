// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/error.h"
#include "lib/file.h"

#define PIPE_FIRST_READ (1 << 16)
#define HUGE_PAGE (2U << 20)

/* Huge pages spare a large image its page faults now and its TLB misses later. */
static void *allocate(size_t size)
{
	void *data;

	if (size < HUGE_PAGE)
		return malloc(size);
	errno = posix_memalign(&data, HUGE_PAGE, size);
	if (errno)
		return NULL;
	madvise(data, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
	return data;
}

/* Sets errno on failure; EFBIG means past @limit. */
static void *read_all(int fd, size_t limit, size_t *size)
{
	struct stat status;
	size_t capacity;
	char *data = NULL;
	ssize_t got = 1;

	if (fstat(fd, &status))
		return NULL;
	capacity = status.st_size + PIPE_FIRST_READ;
	errno = EFBIG;
	if ((uint64_t)status.st_size > limit)
		return NULL;
	for (*size = 0; got > 0 && *size <= limit; capacity *= 2) {
		char *grown = data ? realloc(data, capacity) : allocate(capacity);

		if (!grown)
			break;
		data = grown;
		while (*size < capacity && (got = read(fd, data + *size, capacity - *size)) > 0)
			*size += got;
	}
	if (*size > limit)
		errno = EFBIG;
	else if (!got)
		return data;
	free(data);
	return NULL;
}

void *lbf_file_read(const char *path, size_t limit, size_t *size, struct lbf_error *error)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	void *data = fd < 0 ? NULL : read_all(fd, limit, size);

	if (!data && errno == EFBIG)
		lbf_error_set(error, "%s: larger than the limit of %zu MiB", path, limit >> 20);
	else if (!data)
		lbf_error_set(error, "%s: %s", path, strerror(errno));
	if (fd >= 0)
		close(fd);
	return data;
}

int lbf_file_write(int fd, const void *data, size_t size)
{
	const char *rest = data;
	ssize_t written;

	while (size && (written = write(fd, rest, size)) > 0) {
		rest += written;
		size -= written;
	}
	return size ? -1 : 0;
}

static int write_and_close(int fd, const void *data, size_t size)
{
	int failed, cause;

	/* Pipes and terminals cannot be synchronised. */
	failed = lbf_file_write(fd, data, size) || (fsync(fd) && errno != EINVAL);
	cause = errno;
	if (close(fd))
		return -1;
	errno = cause;
	return -failed;
}

static int replace_regular(const char *path, const struct stat *old, const void *data, size_t size)
{
	char temporary[PATH_MAX + sizeof(".12345678")];
	unsigned int tag;
	int fd, cause;

	if (getrandom(&tag, sizeof(tag), 0) < 0)
		return -1;
	snprintf(temporary, sizeof(temporary), "%s.%08x", path, tag);
	fd = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		  old ? old->st_mode & 0777 : 0666);
	if (fd < 0)
		return -1;
	if (!write_and_close(fd, data, size) && !rename(temporary, path))
		return 0;
	cause = errno;
	unlink(temporary);
	errno = cause;
	return -1;
}

int lbf_file_replace(const char *path, const void *data, size_t size, struct lbf_error *error)
{
	char target[PATH_MAX];
	struct stat old;
	int fd, failed;

	if (stat(path, &old)) {
		failed = replace_regular(path, NULL, data, size);
	} else if (S_ISREG(old.st_mode)) {
		/* Replace what a symbolic link points to, and keep the link. */
		failed = !realpath(path, target) || replace_regular(target, &old, data, size);
	} else {
		/* Renaming over /dev/null or /dev/stdout would destroy it. */
		fd = open(path, O_WRONLY | O_CLOEXEC);
		failed = fd < 0 || write_and_close(fd, data, size);
	}
	return failed ? lbf_fail(error, "cannot write %s: %s", path, strerror(errno)) : 0;
}

bool lbf_file_is_same(const char *first, const char *second)
{
	struct stat a, b;

	return !stat(first, &a) && S_ISREG(a.st_mode) && !stat(second, &b) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

const char *lbf_file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}
