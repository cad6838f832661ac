#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short, seeded run of each fuzz target. "make fuzz" goes on for longer.
. "$(dirname "$0")/../lib.sh"

for target in dns http tls quic reassembly normalise image index lists config elf pe; do
	check_match "$target" '^[a-z]+: 2000 inputs' \
		"$ROOT/selftests/fuzz/run" "$ROOT/build" . -seed=1 -runs=2000 $target
done
finish
