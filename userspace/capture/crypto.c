// SPDX-License-Identifier: GPL-2.0
/* What inspection needs to read QUIC, from Nettle. */
#include <nettle/aes.h>
#include <nettle/sha2.h>

#include <lbf/inspect/inspector.h>

/* No key outlasts its packet, so the inspections of one thread can share this. */
static _Thread_local struct aes128_ctx aes;

void lbf_platform_sha256(struct lbf_inspector *inspector, const u8 *data, u32 length, u8 *digest)
{
	struct sha256_ctx context;

	sha256_init(&context);
	sha256_update(&context, length, data);
	sha256_digest(&context, SHA256_DIGEST_SIZE, digest);
}

void lbf_platform_aes128_key(struct lbf_inspector *inspector, const u8 *key)
{
	aes128_set_encrypt_key(&aes, key);
}

void lbf_platform_aes128(struct lbf_inspector *inspector, u8 *blocks, u32 count)
{
	aes128_encrypt(&aes, (size_t)count * LBF_AES_BLOCK, blocks, blocks);
}
