#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The rate limit on events. Time goes by instructions, so the host's speed plays no part.
# vm: --icount
# not on: 6.12
# not on: debug
. "$(dirname "$0")/../lib.sh"

# Sends that many DNS queries for ads.example.
ask() {
	local i

	for ((i = 0; i < $1; i++)); do
		printf '\0\1\1\0\0\1\0\0\0\0\0\0\3ads\7example\0\0\1\0\1'
	done >/dev/udp/127.0.0.1/53
}

echo ads.example >ads.txt
require lbf build ads.txt -o ads.lbf
require insmod "$LBF_KO"
require lbf load ads ads.lbf
require lbf attach ads
lbf watch >events 2>notes &
require wait_until 30 grep -q watching notes

ask 1200
sleep 1.1
ask 1
require wait_until 30 awk 'END { exit NR < 1001 }' events
check_output "a burst is cut at a thousand events" 1001 grep -c ads.example events
check_match "the watcher is told how many were left out" "200 events were left out" cat notes
check_match "every match is counted" '"matched": 1201.*"events_missed": 200' lbf status --json
finish
