#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Shuffled flights, floods, bridges and real captures.
# vm: --cpus 1
. "$(dirname "$0")/../lib.sh"
. "$ROOT/selftests/support/network.sh"
. "$ROOT/selftests/support/leaks.sh"

all="dns cname http tls split quic"
nobody=02:00:00:00:02:77

make_router
require ip -batch - <<-END
	neighbour add 10.2.0.77 lladdr $nobody dev wan
	neighbour add fd02::77 lladdr $nobody dev wan
END
load_list
start_asking

require lbf attach list --action drop
check_output "no shuffle changes a verdict" 0 inject $ROUTER_MAC shuffle 72

require lbf detach list
echo 256 >/sys/module/lbf/parameters/max_flows
echo 128 >/sys/module/lbf/parameters/reassembly_kib
require lbf attach list
for source in 10.1.0.3 forged; do
	run asks http good.test
	require inject $ROUTER_MAC flood 700 $source
	check_output "after a flood from $source, an open connection is still judged" rejected \
		tell again bad.test
	check_asks "others are served" passed "dns http tls split" good.test
	check_asks "and refused" rejected "$all" bad.test
done
run tell hold 40 10.1.0.3 $SERVER4
check_asks "unfinished hellos starve nobody else" passed split good.test
check_asks "their sender's whole hellos pass" passed tls good.test 10.1.0.3
check_asks "and no others" dropped split bad.test 10.1.0.3
for source in fd01::3 fd01::2; do
	run tell hold 10 $source $SERVER6
done
run tell hold 10 10.1.0.2 $SERVER4
check_asks "nor do those from several addresses starve another neighbour" passed split good.test \
	$SERVER4 10.2.0.1
check_match "all of which is counted" 'no_room +[1-9].*evicted +[1-9]' lbf status
check "the table stays bounded" test "$(slab_objects lbf_entry)" -lt 1000

require lbf detach list
echo 0 | tee /sys/module/lbf/parameters/{max_flows,reassembly_kib} >/dev/null
printf '*.%s\n' bad.test google.com >other.txt
require lbf build other.txt -o other.lbf

make_bridge
require ip -n client -batch - <<-END
	link add link eth0 name tagged up type vlan id 5
	address add 10.5.0.2/24 dev tagged
END
require ip -n server -batch - <<-END
	address add 10.1.0.9/24 dev eth0
	address add fd01::9/64 dev eth0 nodad
	address add 10.5.0.9/24 dev eth0
END
for end in client:2 server:9; do
	require ip -n ${end%:*} -batch - <<-END
		link add link eth0 name outer up type vlan protocol 802.1ad id 6
		link add link outer name inner up type vlan id 7
		address add 10.7.0.${end#*:}/24 dev inner
	END
done
require lbf attach list --iface lan
check_asks "a bridge passes unlisted names" passed "$all" good.test 10.1.0.2 10.1.0.9
check_asks "and rejects listed ones" rejected "$all" bad.test 10.1.0.2 10.1.0.9
check_asks "over IPv6 too" rejected "$all" bad.test fd01::2 fd01::9
check_asks "under two VLAN tags it passes" passed "$all" good.test 10.7.0.2 10.7.0.9
check_asks "and rejects" rejected "$all" bad.test 10.7.0.2 10.7.0.9
check_output "in PPPoE it passes" passed inject $nobody pppoe good.test
check_output "and answers NXDOMAIN within the session" 3 inject $nobody pppoe bad.test

captures=("$LBF_DATA"/captures/*.pcap*)
if [ -f "${captures[0]}" ]; then
	require lbf load list other.lbf
	require lbf block org
	require lbf attach list --action drop
	check_match "real captures fare as in userspace, frame by frame" '^[0-9]{4} [0-9]{3} 0$' \
		inject $nobody replay "${captures[@]}"
	note "frames, those dropped, and those that differ: $OUTPUT"
else
	skip "real captures" "$LBF_DATA/captures is missing"
fi

require lbf attach list --iface bridge
require ip link set bridge type bridge vlan_filtering 1
require bridge -batch - <<-END
	vlan add dev lan vid 5
	vlan add dev wan vid 5 pvid untagged
END
check_asks "a VLAN that one port tags passes" passed "$all" good.test 10.5.0.2 10.5.0.9
check_asks "and rejects" rejected "$all" bad.test 10.5.0.2 10.5.0.9
require modprobe br_netfilter
echo 1 >/proc/sys/net/bridge/bridge-nf-filter-vlan-tagged
check_asks "with br_netfilter too" rejected "$all" bad.test 10.5.0.2 10.5.0.9

check "flows hold memory" test "$(kernel_allocations lbf_platform_allocate)" -gt 0
require lbf detach list
check_equal "and none once the filter is detached" 0 "$(kernel_allocations lbf_platform_allocate)"
check "the module unloads" rmmod lbf
finish
