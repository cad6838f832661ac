// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netdb.h>
#include <netinet/ether.h>
#include <sched.h>
#include <stdio.h>
#include <unistd.h>

#include "support/lab.h"

long lab_check(long result, const char *what)
{
	if (result < 0)
		err(2, "%s", what);
	return result;
}

/* The router's namespace is the first process's. */
static void enter(const char *namespace)
{
	char path[64] = "/proc/1/ns/net";
	int file;

	if (namespace)
		snprintf(path, sizeof(path), "/run/netns/%s", namespace);
	file = lab_check(open(path, O_RDONLY), path);
	lab_check(setns(file, CLONE_NEWNET), path);
	close(file);
}

int lab_socket(const char *address, u16 port, int type)
{
	static const char *const namespaces[] = { "client", "server", NULL };
	struct addrinfo *found;
	char service[8];

	snprintf(service, sizeof(service), "%u", port);
	if (getaddrinfo(address, service, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST }, &found))
		errx(2, "%s is no address", address);
	for (size_t i = 0; i < ARRAY_SIZE(namespaces); i++) {
		int made;

		enter(namespaces[i]);
		made = lab_check(socket(found->ai_family, type, 0), "socket");
		enter(NULL);
		if (!bind(made, found->ai_addr, found->ai_addrlen)) {
			freeaddrinfo(found);
			return made;
		}
		close(made);
	}
	err(2, "%s", address);
}

struct sockaddr_storage lab_address_of(int socket)
{
	struct sockaddr_storage address;

	lab_check(getsockname(socket, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }),
		  "getsockname");
	return address;
}

void lab_connect(int socket, struct sockaddr_storage to)
{
	lab_check(connect(socket, (struct sockaddr *)&to, sizeof(to)), "connect");
}

int lab_tap(const char *namespace, bool listens)
{
	struct sockaddr_ll link = { .sll_family = AF_PACKET,
				    .sll_protocol = listens ? htons(ETH_P_ALL) : 0 };
	int tap;

	enter(namespace);
	tap = lab_check(socket(AF_PACKET, SOCK_RAW, 0), "socket");
	link.sll_ifindex = if_nametoindex("eth0");
	enter(NULL);
	lab_check(setsockopt(tap, SOL_PACKET, PACKET_IGNORE_OUTGOING, &(int){ 1 }, sizeof(int)),
		  "setsockopt");
	lab_check(bind(tap, (struct sockaddr *)&link, sizeof(link)), "eth0");
	return tap;
}

void lab_frame(struct lab_frame *frame, const char *mac, u16 type, const u8 *bytes, u32 length)
{
	u8 *at = frame->bytes + ETH_ALEN;

	ether_aton_r(mac, (struct ether_addr *)frame->bytes);
	memcpy(lbf_put_be(at, 0x020000000177ULL << 16 | type, 8), bytes, length);
	frame->length = ETH_HLEN + length;
}

void lab_inject(int tap, const struct lab_frame *frame)
{
	lab_check(send(tap, frame->bytes, frame->length, 0), "send");
}
