// SPDX-License-Identifier: GPL-2.0
/* A sequence of frames through reassembly and every protocol. */
#include <lbf/inspect/inspector.h>

#include "fuzz/fuzz.h"
#include "fuzz/packets.h"
#include "fuzz/router.h"
#include "support/wire.h"

#define PAYLOAD_MAX 16000

/* A target that no longer gets as far as the names would find nothing, and not say so. */
static void __attribute__((destructor)) report_reach(void)
{
	fprintf(stderr, "names reached: %zu\n", router_names);
}

static void take_step(u32 *sequences, u8 step, const u8 *bytes, u32 length)
{
	static u8 packet[WIRE_MAX], sealed[WIRE_MAX];
	bool from_server = step & STEP_FROM_SERVER;
	u8 form = step & STEP_FORM;
	struct wire_header header = { .source = "192.0.2.1",
				      .destination = "192.0.2.2",
				      .source_port = 40000,
				      .destination_port = step & STEP_DNS_PORT ? 53 : 443,
				      .protocol = form == STEP_SEGMENT ? LBF_IP_TCP : LBF_IP_UDP,
				      .sequence = sequences[0],
				      .acknowledged = sequences[1] };

	if (form == STEP_FRAME) {
		if (length >= 2)
			router_feed(lbf_be16(bytes), bytes + 2, length - 2);
		return;
	}
	if (from_server)
		header = wire_reverse(&header);
	header.flags = LBF_TCP_ACK;
	if (step & STEP_SYN)
		header.flags = LBF_TCP_SYN | (from_server ? LBF_TCP_ACK : 0);
	if (form == STEP_SEGMENT)
		sequences[from_server] += length + !!(step & STEP_SYN);
	if (form == STEP_INITIAL) {
		length =
			wire_initial(sealed, WIRE_QUIC_1, step & STEP_CONNECTION, 0, bytes, length);
		bytes = sealed;
	}
	router_feed(LBF_ETHER_IPV4, packet, wire_packet(packet, &header, bytes, length));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	u32 sequences[2] = { -100, 5000 };

	router_conditions = size ? data[0] : 0;
	for (size_t at = 1 + STEP_HEADER; at <= size;) {
		const u8 *step = data + at - STEP_HEADER;
		u32 length = min_t(size_t, lbf_be16(step + 1) % PAYLOAD_MAX, size - at);

		take_step(sequences, step[0], data + at, length);
		at += length + STEP_HEADER;
	}
	router_clear();
	return 0;
}
