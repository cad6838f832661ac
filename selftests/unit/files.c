// SPDX-License-Identifier: GPL-2.0
/* File features on sound and damaged headers, and digests beside a plain twin. */
#include <ctype.h>
#include <link.h>
#include <math.h>

#include <lbf/file/match.h>

#include "lib/digest.h"
#include "lib/file.h"
#include "train/random.h"

#include <kselftest_harness.h>

#define ELF_FILE "/proc/self/exe"
#define PE_FILE "/usr/share/nsis/Stubs/zlib-x86-unicode"

static u8 *read_features(const char *path, s32 *features)
{
	struct lbf_error error;
	size_t size;
	u8 *file = lbf_file_read(path, UINT32_MAX, &size, &error);

	if (!file || size < LBF_HEAD_SIZE)
		abort();
	lbf_file_features(file, LBF_HEAD_SIZE, size, features);
	return file;
}

TEST(elf_agrees_with_the_c_library)
{
	s32 features[LBF_FILE_FEATURES];
	u8 *file = read_features(ELF_FILE, features);
	const ElfW(Ehdr) *header = (const void *)file;
	const ElfW(Phdr) *segments = (const void *)(file + header->e_phoff);
	u64 code = 0;

	for (u32 i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD && (segments[i].p_flags & PF_X))
			code += segments[i].p_filesz;
	EXPECT_EQ(sizeof(long) == 8 ? LBF_FORMAT_ELF64 : LBF_FORMAT_ELF32,
		  features[LBF_FILE_FORMAT]);
	EXPECT_EQ(header->e_machine, features[LBF_FILE_MACHINE]);
	EXPECT_EQ(header->e_shnum, features[LBF_FILE_SECTIONS]);
	EXPECT_EQ(lbf_magnitude(header->e_entry), features[LBF_FILE_ENTRY]);
	EXPECT_EQ(lbf_magnitude(code), features[LBF_FILE_CODE]);
	free(file);
}

TEST(pe_is_a_32_bit_windowed_program)
{
	s32 features[LBF_FILE_FEATURES];

	free(read_features(PE_FILE, features));
	EXPECT_EQ(LBF_FORMAT_PE32, features[LBF_FILE_FORMAT]);
	EXPECT_EQ(0x14c, features[LBF_FILE_MACHINE]);
	EXPECT_EQ(2, features[LBF_FILE_SYSTEM]);
	EXPECT_EQ(lbf_magnitude(0x400000), features[LBF_FILE_BASE]);
	EXPECT_EQ(lbf_magnitude(512), features[LBF_FILE_ALIGNMENT]);
	EXPECT_LT(0, features[LBF_FILE_IMPORTS]);
	EXPECT_LT(0, features[LBF_FILE_CODE]);
}

/* Each head is a block of its own length, so that ASan sees any read past it. */
TEST(damaged_heads_give_small_features)
{
	u64 random = 1;

	for (u32 is_pe = 0; is_pe < 2; is_pe++) {
		s32 features[LBF_FILE_FEATURES];
		u8 *file = read_features(is_pe ? PE_FILE : ELF_FILE, features);

		for (u32 round = 0; round < 10000; round++) {
			u32 length = 1 + round % 1200;
			u8 *head = malloc(length);

			memcpy(head, file, length);
			for (u32 damage = round % 23; damage; damage--)
				head[lbf_random_below(&random, length)] =
					damage % 2 ? 0xff : lbf_random(&random);
			lbf_file_features(head, length, lbf_random(&random) >> round % 64,
					  features);
			free(head);
			for (u32 i = 0; i < LBF_FILE_FEATURES; i++)
				ASSERT_GE(UINT16_MAX, (u32)features[i]);
		}
		free(file);
	}
}

TEST(digests_agree_with_strtoul)
{
	for (u32 at = 0; at < 40; at++) {
		for (int byte = 0; byte < 256; byte++) {
			char text[] = "0123456789abcdefABCDEF0123456789abcdef01";
			u8 bytes[LBF_DIGEST_MAX];
			struct lbf_query digest;

			text[at] = byte;
			ASSERT_EQ(!!isxdigit(byte), lbf_digest_parse(text, 40, bytes, &digest));
			for (size_t i = 0; isxdigit(byte) && i < 20; i++) {
				char pair[] = { text[2 * i], text[2 * i + 1], '\0' };

				ASSERT_EQ(strtoul(pair, NULL, 16), bytes[i]);
			}
		}
	}
}

TEST(weakness_is_the_sum_of_rates)
{
	static struct lbf_image image;

	image.sets[LBF_DOMAIN_MD5].keys = image.sets[LBF_DOMAIN_SAMPLE].keys = 1;
	image.sets[LBF_DOMAIN_SHAPE].keys = 1;
	image.sets[LBF_DOMAIN_MD5].rate = 31 << LBF_RATE_SHIFT;
	for (u32 rate = 0; rate <= UINT16_MAX; rate += 7) {
		image.sets[LBF_DOMAIN_SAMPLE].rate = rate;
		ASSERT_EQ(0x1p-31 + exp2(-ldexp(rate, -LBF_RATE_SHIFT)) > 1e-9,
			  lbf_image_is_weak(&image));
	}
}

TEST_HARNESS_MAIN
