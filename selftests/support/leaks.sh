# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The kernel memory that modules hold, from slub_debug's record of each object's call stack and
# from /proc/vmallocinfo. A frame in the module reads "[lbf]", and after rmmod is a bare address.

# KASAN holds freed objects back, and they count as live until their cache is shrunk.
release_quarantine() {
	[ ! -e /sys/kernel/debug/kmemleak ] ||
		echo 1 | tee /sys/kernel/slab/{kmalloc-*,lbf*}/shrink >/dev/null 2>&1
}

# slab_objects CACHE: how many are live.
slab_objects() {
	release_quarantine
	awk -v cache="$1" '$1 == cache { print $2 }' /proc/slabinfo
}

# kernel_allocations REGEX: how many live allocations have a frame that matches.
kernel_allocations() {
	release_quarantine
	cat /sys/kernel/debug/slab/kmalloc-*/alloc_traces >"$SCRATCH/.stacks"
	LC_ALL=C awk -v frame="$1" '
		/ age=/ { objects = $1 }
		$0 ~ frame { total += objects; objects = 0 }
		END {
			while ((getline <"/proc/vmallocinfo") > 0)
				total += ($3 " " $4) ~ frame
			print total + 0
		}' "$SCRATCH/.stacks"
}

orphaned_allocations() {
	kernel_allocations '(^| )0xffffffff[a-f]'
}

orphans_at_most() {
	[ "$(orphaned_allocations)" -le "$1" ]
}

# check_no_leak NAME COMMAND...: runs the command between insmod and rmmod. Some of the kernel's own
# tables grow for the first module that needs them and stay, so it is the second run that counts.
check_no_leak() {
	local round before

	for round in first second; do
		[ $round = first ] || before=$(orphaned_allocations)
		[ $round = first ] || cp "$SCRATCH/.stacks" "$SCRATCH/.stacks.before"
		require insmod "$LBF_KO"
		require "${@:2}"
		require rmmod lbf
		sleep 0.5
	done
	if wait_until 5 orphans_at_most "$before"; then
		pass "$1"
	else
		fail "$1" "$before allocations outlived one run, and $(orphaned_allocations) two:
$(cd "$SCRATCH" && sed -i 's/ age=.*//' .stacks* && diff -U8 .stacks.before .stacks | grep -A8 '^+.* 0xffffffff[a-f]')"
	fi
}
