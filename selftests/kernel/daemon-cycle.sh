#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# vm: --cpus 1
# not on: 6.12
# lbfd through refreshes, rollbacks, reloads, a reboot and a full disk; and what it learns.
# shellcheck disable=SC2317 # the checks call the functions
. "$(dirname "$0")/../lib.sh"
. "$ROOT/selftests/support/daemon.sh"

blocked() {
	ask <(printf '%s\n' "$@") | cut -d' ' -f2
}

version() {
	echo "$1.test" | cat list.txt - | publish ads.txt
}

reboot() {
	stop_daemon KILL
	require rmmod lbf
	require insmod "$LBF_KO"
	start_daemon
}

mkdir state
require mount -t tmpfs -o size=2m state state
defer umount -l state
serve_lists
seq -f 'ads%g-tracker.test' 5000 >list.txt
version one
cat >lbfd.conf <<-END
	[daemon]
	state = state
	metrics = 127.0.0.1:9753
	relearn = 1s
	retry = 1s
	[filter ads]
	source = $LISTS/ads.txt
	fpr = 1e-2
	learner = ngram
END
require insmod "$LBF_KO"
echo 20000 >/sys/module/lbf/parameters/confirm_timeout
start_daemon
require wait_until 60 logged 1 'hits confirmed'
check_output "it fetches, builds and attaches by itself" 1 blocked one.test fine.test
check_error "a second daemon is refused" "another lbfd" lbfd --config lbfd.conf
require lbf refresh
check "an unchanged list is not rebuilt" logged 1 'ads: unchanged'
require lbf block own.test --filter ads
require lbf unload ads
require lbf allow other.test
require lbf refresh
check_output "but is put back if it was unloaded, with its own entries" 2 blocked one.test own.test

version two
require lbf refresh ads
check_equal "a refresh replaces the list" "0 1" "$(blocked one.test) $(blocked two.test)"
require lbf rollback ads
require lbf refresh ads
check_equal "a rollback outlasts the next check" "1 0" "$(blocked one.test) $(blocked two.test)"

require lbf allow ads1-tracker.test
require lbf block by-hand.test --for 1h
rm lists/ads.txt
reboot
check_equal "after a reboot without the source, all is as it was" "2 0" \
	"$(blocked one.test by-hand.test) $(blocked two.test ads1-tracker.test)"
require wait_until 60 logged 1 'status 404'
check_match "lbf status has the error" "rolled back.*last error +$LISTS/ads.txt: .*404" lbf status
version three
require wait_until 60 logged 2 'hits confirmed'
check_output "a retry brings the new list" 1 blocked three.test

cat /dev/zero >state/ballast 2>/dev/null
version four
check_error "a full disk is reported" "No space" lbf refresh ads
reboot
check_output "and loses nothing, nor keeps the daemon from starting" 2 blocked three.test by-hand.test
rm state/ballast
require lbf refresh ads

size=$(status_of kernel_bytes)
(seq -f 'www.site%g.example' 1500 && echo 2.0.1.10.in-addr.arpa) >fine.txt
for _ in 1 2 3; do
	require ask fine.txt
	wait_until 2 logged 1 'retraining' && break
done
require wait_until 100 logged 1 'learner ngram'
check "it learns from traffic, and the filter shrinks" test "$(status_of kernel_bytes)" -lt "$size"
check_output "the sample is root's, and has no addresses" "600 0" \
	echo "$(stat -c %a state/sample/passed) $(grep -c arpa state/sample/passed)"

seq -f 'ads%g-tracker.test' 6000 9000 | lbf query @ads | sed -n 's/^match\t//p' | head -100 >odd.txt
cat odd.txt odd.txt >traffic.txt
check_output "false positives pass" "$(wc -l <traffic.txt) 0 0" ask traffic.txt
# A training that began in the midst of the traffic has only some of the names, and needs more hits.
is_known_good() {
	local name

	name=$(lbf query @ads <odd.txt | sed -n 's/^match\t//p' | head -1)
	[ "$name" ] || return 0
	ask <(yes "$name" | head -10)
	return 1
}
check "and become known-good, as their rate is over the target" wait_until 60 is_known_good

check_match "metrics" $'lbf_filter_cleared_total\\{filter="ads"\\} [1-9].*lbf_sampled_names [1-9]' \
	/run/vm/busybox wget -qO- http://127.0.0.1:9753/metrics
echo 'action = explode' >>lbfd.conf
kill -HUP "$DAEMON"
check "a reload with a mistake changes nothing" wait_until 20 logged 1 'lbfd.conf:10: .*stays'
echo secret.test >secret.txt
chmod 600 secret.txt
printf '%s\n' '[daemon]' 'state = state' 'learn = no' '[filter own]' 'source = secret.txt' >lbfd.conf
kill -HUP "$DAEMON"
require wait_until 60 logged 1 'own: 1 keys'
check_equal "a good one swaps the filters" "1 0" "$(blocked secret.test) $(blocked four.test)"
check_output "and learn = no erases the sample" "" ls state/sample
require rmmod lbf
check_status "the daemon ends when the module goes" 2 wait "$DAEMON"
finish
