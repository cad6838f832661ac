// SPDX-License-Identifier: GPL-2.0
/*
 * Puts frames for MAC on the client's wire, and sees which of them come out on the server's.
 *
 *	inject MAC shuffle COUNT	prints how many shuffled first flights got the wrong verdict
 *	inject MAC flood COUNT SOURCE	of SYNs and unfinished hellos; SOURCE may be "forged"
 *	inject MAC pppoe NAME		prints the code of the answer to a query in a PPPoE session
 *	inject MAC replay CAPTURE...	prints how many frames were sent, how many dropped, and how many
 *					fared otherwise than in userspace, with google.com, org
 *					and bad.test listed
 */
#include <err.h>
#include <fnmatch.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "capture/capture.h"
#include "support/lab.h"
#include "support/shuffle.h"

/* Even of the shortest fragment, this leaves out the hop limit and the checksum. */
#define TAIL 8

static const char *mac;
static int client, server;

static bool ends_like(const u8 *frame, u32 frame_length, const u8 *bytes, u32 length)
{
	return !memcmp(frame + frame_length - TAIL, bytes + length - TAIL, TAIL);
}

/* A frame is known by its last bytes. It was dropped if a marker sent after it comes first. */
static bool crosses(u16 type, const u8 *bytes, u32 length)
{
	static const struct wire_header header = { .source = "10.1.0.77",
						   .destination = "10.2.0.77",
						   .destination_port = 9,
						   .protocol = LBF_IP_UDP };
	static struct lab_frame frame;
	bool arrived = false;
	u8 marker[64];
	u32 marker_length = wire_packet(marker, &header, "a marker", TAIL);

	lab_frame(&frame, mac, type, bytes, length);
	lab_inject(client, &frame);
	lab_frame(&frame, mac, LBF_ETHER_IPV4, marker, marker_length);
	lab_inject(client, &frame);
	for (;;) {
		u32 got = lab_check(recv(server, frame.bytes, sizeof(frame.bytes), 0), "recv");

		if (ends_like(frame.bytes, got, marker, marker_length))
			return arrived;
		arrived |= ends_like(frame.bytes, got, bytes, length);
	}
}

static bool send_packet(void *context, const u8 *packet, u32 length)
{
	return crosses(wire_type(packet), packet, length);
}

static void shuffle_flights(u32 count)
{
	u32 wrong = 0;

	for (u32 seed = 0; seed < count; seed++) {
		bool is_listed = seed / SHUFFLE_KINDS % 2, is_ipv6 = seed / SHUFFLE_KINDS / 2 % 2;
		struct shuffle shuffle = { .send = send_packet, .seed = seed };

		shuffle.header.source = is_ipv6 ? "fd01::77" : "10.1.0.77";
		shuffle.header.destination = is_ipv6 ? "fd02::77" : "10.2.0.77";
		shuffle.header.source_port = 10000 + seed;
		if (is_listed != shuffle_delivers(&shuffle, seed % SHUFFLE_KINDS,
						  is_listed ? "www.bad.test" : "www.good.test"))
			continue;
		warnx("seed %u", seed);
		wrong++;
	}
	printf("%u\n", wrong);
}

static void flood(u32 count, const char *source)
{
	struct wire_header header = { .destination = "10.2.0.77",
				      .destination_port = 443,
				      .protocol = LBF_IP_TCP };
	u8 hello[2048], packet[2048];
	char forged[16];

	wire_tls(hello, "good.test", 1800);
	for (u32 i = 0; i < count; i++) {
		snprintf(forged, sizeof(forged), "10.3.%u.%u", i >> 8 & 255, i & 255);
		header.source = strcmp(source, "forged") ? source : forged;
		header.source_port = 1024 + i;
		header.flags = LBF_TCP_SYN;
		header.sequence = 0;
		send_packet(NULL, packet, wire_packet(packet, &header, NULL, 0));
		header.flags = LBF_TCP_ACK;
		header.sequence = 1;
		if (i % 2)
			send_packet(NULL, packet, wire_packet(packet, &header, hello, 300));
	}
}

/* RFC 2516: version and type, code, session, length; and then PPP's own type. */
static void ask_in_pppoe(const char *name)
{
	static const struct wire_header header = { .source = "10.1.0.77",
						   .destination = "10.2.0.77",
						   .source_port = 4000,
						   .destination_port = 53,
						   .protocol = LBF_IP_UDP };
	u8 query[512], session[1024] = { 0x11, 0, 0x12, 0x34, 0, 0, 0, LBF_PPP_IPV4 };
	u32 length = wire_packet(session + LBF_PPPOE_HEADER, &header, query,
				 wire_dns_query(query, name));
	int answers = lab_tap("client", true);
	static struct lab_frame frame;
	const u8 *answer = frame.bytes + ETH_HLEN, *ip = answer + LBF_PPPOE_HEADER;

	lbf_put_be(session + 4, length + 2, 2);
	if (crosses(LBF_ETHER_PPPOE, session, LBF_PPPOE_HEADER + length)) {
		puts("passed");
		return;
	}
	do
		length = lab_check(recv(answers, frame.bytes, sizeof(frame.bytes), 0), "recv");
	while (lbf_be16(answer - 2) != LBF_ETHER_PPPOE);
	length -= ip - frame.bytes;
	lbf_put_be(session + 4, length + 2, 2);
	if (memcmp(answer, session, LBF_PPPOE_HEADER) != 0 || lbf_be16(ip + 2) != length)
		errx(1, "the answer's session or lengths are wrong");
	printf("%d\n", ip[wire_first_header(ip) + 8 + 3] & 15);
}

static bool is_listed(void *context, const struct lbf_name *name)
{
	char host[1024];

	snprintf(host, sizeof(host), "%.*s", name->length, name->text);
	host[strcspn(host, ":/")] = 0;
	return !fnmatch("*.org", host, 0) || !fnmatch("*.google.com", host, 0) ||
	       !strcmp("google.com", host) || !fnmatch("*.bad.test", host, 0);
}

static void replay(char **paths)
{
	struct lbf_error error;
	struct lbf_inspection *twin =
		lbf_inspection_new(&(struct lbf_inspection_options){ .judge = is_listed }, &error);
	u32 sent = 0, dropped = 0, differing = 0;
	struct lbf_capture capture;
	struct lbf_frame frame;

	for (; *paths; paths++) {
		if (!twin || lbf_capture_open(&capture, *paths, &error))
			errx(2, "%s", error.message);
		for (; lbf_capture_next(&capture, &frame, &error) > 0; sent++) {
			bool crossed = crosses(frame.type, frame.bytes, frame.length);

			frame.second = 0;
			dropped += !crossed;
			if (crossed == (lbf_inspection_feed(twin, &frame) == LBF_PASS))
				continue;
			warnx("%s: frame %llu", *paths, capture.frames);
			differing++;
		}
		lbf_capture_close(&capture);
	}
	lbf_inspection_free(twin);
	printf("%u %u %u\n", sent, dropped, differing);
}

int main(int argc, char **argv)
{
	if (argc < 4)
		errx(2, "usage: inject MAC shuffle|flood|pppoe|replay ARGUMENT...");
	/* Frames keep their order only on one CPU. */
	lab_check(sched_setaffinity(0, sizeof(cpu_set_t), &(cpu_set_t){ { 1 } }), "affinity");
	mac = argv[1];
	client = lab_tap("client", false);
	server = lab_tap("server", true);
	if (!strcmp(argv[2], "shuffle"))
		shuffle_flights(strtoul(argv[3], NULL, 10));
	else if (!strcmp(argv[2], "flood"))
		flood(strtoul(argv[3], NULL, 10), argv[4] ?: "forged");
	else if (!strcmp(argv[2], "pppoe"))
		ask_in_pppoe(argv[3]);
	else
		replay(argv + 3);
	return 0;
}
