/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the DNS query in a frame, and writes its name with dots. */
#ifndef LBF_BPF_PROGRAM_QUERY_H
#define LBF_BPF_PROGRAM_QUERY_H

#include <linux/if_ether.h>

#include <lbf/inspect/dns_wire.h>
#include <lbf/inspect/packet.h>

#include "bpf/program/state.h"

#define TAG_LENGTH 4
#define UDP_HEADER 8
#define IPV4_HEADER 20
#define IPV6_HEADER 40
#define QUESTION_TAIL 4 /* its type and class */
#define EXTENSIONS_MAX 8
#define OFFSET_MAX 0x7fff
#define LABELS_MAX ((LBF_HOST_MAX + 1) / 2)

struct frame {
	u8 *start, *end;
};

static __always_inline struct frame frame_of(const struct xdp_md *context)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel makes pointers of these */
	struct frame frame = { (u8 *)(long)context->data, (u8 *)(long)context->data_end };

	/* The compiler must not take them for the 32-bit numbers that they seem. */
	barrier_var(frame.start);
	barrier_var(frame.end);
	return frame;
}

static __always_inline u8 *frame_at(struct frame frame, u32 offset)
{
	return frame.start + lbf_bounded(offset, OFFSET_MAX);
}

static __always_inline bool frame_has(struct frame frame, const u8 *bytes, u32 length)
{
	return likely(bytes + length <= frame.end);
}

/* Moves the query's @udp past headers of @type and those behind it. False unless UDP is there. */
static noinline bool skip_extensions(struct xdp_md *context, struct query *query, u32 type)
{
	struct frame frame = frame_of(context);

	ROLLED
	for (u32 i = 0; i < EXTENSIONS_MAX && lbf_is_extension(type, query->is_ipv6); i++) {
		const u8 *header = frame_at(frame, query->udp);

		if (!frame_has(frame, header, 8) ||
		    (type == LBF_IP_FRAGMENT && lbf_be16(header + 2) >> 3))
			return false;
		query->udp += lbf_extension_length(type, header);
		type = header[0];
		barrier();
	}
	return type == LBF_IP_UDP;
}

static __always_inline bool read_ip(struct xdp_md *context, struct query *query, const u8 *header,
				    bool is_ipv6)
{
	u32 fixed = is_ipv6 ? IPV6_HEADER : IPV4_HEADER;
	struct lbf_packet packet = { .head = header, .head_length = fixed, .length = ~0U };

	if (!lbf_parse_ip(&packet, 0, is_ipv6))
		return false;
	query->is_ipv6 = is_ipv6;
	query->udp = query->ip + packet.payload;
	query->is_answerable = false;
	/* Of fragments, the first has the question. */
	if (!is_ipv6 && unlikely(lbf_be16(header + 6) & 0x1fff))
		return false;
	if (packet.protocol != LBF_IP_UDP)
		return lbf_is_extension(packet.protocol, is_ipv6) &&
		       skip_extensions(context, query, packet.protocol);
	query->is_answerable =
		packet.payload == fixed && (is_ipv6 || !lbf_ipv4_is_fragment(header));
	return true;
}

static __always_inline bool find_udp(struct xdp_md *context, struct query *query)
{
	struct frame frame = frame_of(context);

	ROLLED
	for (u32 ip = ETH_HLEN; ip <= ETH_HLEN + TAG_LENGTH * LBF_VLAN_TAGS_MAX; ip += TAG_LENGTH) {
		const u8 *type = frame.start + ip - 2, *header = type + 2;

		/* No query over IPv4 is shorter than that either. */
		if (!frame_has(frame, header, IPV6_HEADER))
			break;
		query->ip = ip;
		if (likely(lbf_be16(type) == LBF_ETHER_IPV4))
			return read_ip(context, query, header, false);
		if (lbf_be16(type) == LBF_ETHER_IPV6)
			return read_ip(context, query, header, true);
		if (lbf_be16(type) != LBF_ETHER_VLAN && lbf_be16(type) != LBF_ETHER_PROVIDER_VLAN)
			break;
	}
	return false;
}

/* Where the labels end, or 0. Bit n of *@starts is set if a label starts n bytes before that. */
static __always_inline u32 measure_name(struct frame frame, const u8 *labels, u32 *starts)
{
	u64 at = 0, marks = 0;

	ROLLED
	while (at <= LBF_HOST_MAX + 1) {
		const u8 *label = labels + at;
		u64 length;

		if (!frame_has(frame, label, 1 + QUESTION_TAIL))
			break;
		length = *label;
		if (!length) {
			*starts = marks;
			return at + 1;
		}
		if (length > LBF_DNS_LABEL_MAX)
			break;
		marks = (marks << 1 | 1) << length;
		at += length + 1;
	}
	return 0;
}

/* Where the block that ends @done bytes before the name's end starts. It may lie in the headers. */
static __always_inline const u8 *block_at(struct frame frame, const struct query *query, u32 done)
{
	return frame_at(frame, query->question_end - QUESTION_TAIL - 1 - LBF_BLOCK - done);
}

/* Dots go in before the words are stored: a load from several recent stores would stall. */
static __always_inline bool copy_short_name(struct frame frame, struct workspace *work)
{
	const u8 *from = block_at(frame, &work->query, 0);
	u64 *to = (u64 *)(work->text + NAME_END - LBF_BLOCK);
	u32 starts = work->starts;

	if (!frame_has(frame, from, LBF_BLOCK))
		return false;
	UNROLLED
	for (u32 i = 0; i < LBF_BLOCK / 8; i++) {
		/* The product moves bit n to the top of byte 7 - n. */
		u64 dots = (u8)(starts >> (24 - 8 * i)) * 0x8040201008040201ULL >> 7 &
			   LBF_EACH_BYTE(1);
		u64 word = lbf_le64(from + 8 * i);

		to[i] = cpu_to_le64((word | dots * 0xff) ^ dots * (u8) ~'.');
	}
	return true;
}

static noinline bool copy_long_name(struct xdp_md *context, struct workspace *work)
{
	struct frame frame = frame_of(context);
	u64 at;

	ROLLED
	for (u32 done = 0; done < NAME_END && done <= work->length; done += LBF_BLOCK) {
		const u8 *from = block_at(frame, &work->query, done);
		u64 *to = (u64 *)name_tail(work, LBF_BLOCK + done);

		if (!frame_has(frame, from, LBF_BLOCK))
			return false;
		UNROLLED
		for (u32 i = 0; i < LBF_BLOCK / 8; i++)
			to[i] = ((const u64 *)from)[i];
		barrier();
	}
	/* In the copy, each label follows its length, where a dot belongs. */
	at = NAME_END - 1 - work->length;
	ROLLED
	for (u32 i = 0; i < LABELS_MAX && at < NAME_END; i++) {
		u8 *label = work->text + at;

		at += *label + 1;
		*label = '.';
	}
	return true;
}

/* Whether the frame is a query, whose name is then in the workspace. */
static __always_inline bool read_query(struct xdp_md *context, struct workspace *work)
{
	struct query *query = &work->query;
	const u8 *udp, *message;
	struct frame frame;
	u32 length;

	if (!find_udp(context, query))
		return false;
	barrier();
	frame = frame_of(context);
	udp = frame_at(frame, query->udp);
	if (!frame_has(frame, udp, UDP_HEADER + LBF_DNS_HEADER) ||
	    lbf_be16(udp + 2) != LBF_DNS_PORT)
		return false;
	message = udp + UDP_HEADER;
	if (lbf_dns_is_answer(message) || !lbf_dns_is_standard(message))
		return false;
	query->end = query->udp + lbf_be16(udp + 4);
	length = measure_name(frame, message + LBF_DNS_HEADER, &work->starts);
	if (unlikely(!length)) {
		work->counters[LBF_XDP_UNREADABLE]++;
		return false;
	}
	query->question_end = query->udp + UDP_HEADER + LBF_DNS_HEADER + length + QUESTION_TAIL;
	work->length = length > 1 ? length - 2 : 0;
	barrier();
	return likely(work->length < LBF_BLOCK) ? copy_short_name(frame, work) :
						  copy_long_name(context, work);
}

#endif
