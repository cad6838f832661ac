/* SPDX-License-Identifier: GPL-2.0 */
/* Turns a query into its NXDOMAIN in place. The answer is never the longer of the two. */
#ifndef LBF_BPF_PROGRAM_ANSWER_H
#define LBF_BPF_PROGRAM_ANSWER_H

#include "bpf/program/query.h"

#define HOP_LIMIT 64
#define DONT_FRAGMENT 0x4000
#define SEGMENT_MAX (UDP_HEADER + LBF_DNS_REFUSAL_MAX)

static __always_inline void exchange(u8 *first, u8 *second, u32 length)
{
	UNROLLED
	for (u32 i = 0; i < length / 2; i++) {
		u16 kept = ((u16 *)first)[i];

		((u16 *)first)[i] = ((u16 *)second)[i];
		((u16 *)second)[i] = kept;
	}
}

/* RFC 1071: the sum may be taken in wider words, and in the machine's own byte order. */
static __always_inline u64 sum_words(const u8 *bytes, u32 length)
{
	u64 sum = 0;

	UNROLLED
	for (u32 i = 0; i < length / 4; i++)
		sum += ((const u32 *)bytes)[i];
	return sum;
}

static __always_inline u16 checksum_of(u64 sum)
{
	sum = (u32)sum + (sum >> 32);
	sum = (u16)sum + (sum >> 16);
	sum = (u16)sum + (sum >> 16);
	return ~(sum + (sum >> 16));
}

/* The sum from @bytes to the end of the frame. */
static __always_inline u64 sum_to_end(struct frame frame, const u8 *bytes)
{
	u64 sum = 0;

	ROLLED
	for (u32 i = 0; i < SEGMENT_MAX / 8 && frame_has(frame, bytes, 8); i++, bytes += 8)
		sum += sum_words(bytes, 8);
	ROLLED
	for (u32 i = 0; i < 3 && frame_has(frame, bytes, 2); i++, bytes += 2)
		sum += *(const u16 *)bytes;
	return frame_has(frame, bytes, 1) ? sum + cpu_to_le16(*bytes) : sum;
}

/* Rewrites the message, and returns where it ends, or 0. */
static __always_inline u32 refuse(struct frame frame, const struct query *query)
{
	u8 *message = frame_at(frame, query->udp + UDP_HEADER);
	u8 *option = frame_at(frame, query->question_end);
	bool has_edns = false;

	if (!frame_has(frame, message, LBF_DNS_HEADER))
		return 0;
	if (frame_has(frame, option, LBF_DNS_OPTION) &&
	    query->question_end + LBF_DNS_OPTION <= query->end && lbf_dns_is_option(option)) {
		lbf_dns_answer_option(option, option);
		has_edns = true;
	}
	lbf_dns_refuse_header(message, has_edns);
	return query->question_end + (has_edns ? LBF_DNS_OPTION : 0);
}

/* These address a segment of @length back to its sender, and return the addresses' sum. */
static __always_inline u64 return_ipv4(u8 *header, u32 length)
{
	exchange(header + 12, header + 16, 4);
	lbf_put_be(header + 1, IPV4_HEADER + length, 3);
	lbf_put_be(header + 4, (u64)DONT_FRAGMENT << 32 | HOP_LIMIT << 24 | LBF_IP_UDP << 16, 8);
	*(u16 *)(header + 10) = checksum_of(sum_words(header, IPV4_HEADER));
	return sum_words(header + 12, 8);
}

static __always_inline u64 return_ipv6(u8 *header, u32 length)
{
	exchange(header + 8, header + 24, 16);
	lbf_put_be(header, 6ULL << 60 | length << 16 | LBF_IP_UDP << 8 | HOP_LIMIT, 8);
	return sum_words(header + 8, 32);
}

static __always_inline bool address(struct frame frame, const struct query *query)
{
	u8 *ip = frame_at(frame, query->ip);
	u8 *udp = frame_at(frame, query->udp);
	u32 length = query->end - query->udp;
	u64 sum;

	if (!frame_has(frame, ip, IPV6_HEADER) || !frame_has(frame, udp, UDP_HEADER) ||
	    !frame_has(frame, frame.start, ETH_HLEN))
		return false;
	exchange(frame.start, frame.start + ETH_ALEN, ETH_ALEN);
	sum = query->is_ipv6 ? return_ipv6(ip, length) : return_ipv4(ip, length);
	exchange(udp, udp + 2, 2);
	lbf_put_be(udp + 4, length << 16, 4);
	/* Summed afresh: a query from a virtual interface may carry only part of its checksum. */
	sum += sum_to_end(frame, udp) + __cpu_to_be16(length + LBF_IP_UDP);
	*(u16 *)(udp + 6) = checksum_of(sum) ?: 0xffff;
	return true;
}

/* False for a query that cannot be answered, which is then to be dropped. */
static noinline bool answer(struct xdp_md *context, struct query *query)
{
	struct frame frame = frame_of(context);
	s32 growth;

	/* The low bit of an Ethernet address marks a group, in whose name nobody may answer. */
	if (!query->is_answerable || query->question_end > query->end ||
	    !frame_has(frame, frame.start, ETH_HLEN) ||
	    (frame.start[0] | frame.start[ETH_ALEN]) & 1)
		return false;
	query->end = refuse(frame, query);
	growth = (s32)(query->end - bpf_xdp_get_buff_len(context));
	if (!query->end || (growth && bpf_xdp_adjust_tail(context, growth)))
		return false;
	return address(frame_of(context), query);
}

#endif
