# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# KTAP for shell tests. A test sources this, makes its checks and ends with "finish":
#
#	. "$(dirname "$0")/../lib.sh"
#	check "a list builds" lbf build list.txt -o list.lbf
#	check_status "an unlisted name passes" 1 lbf query list.lbf b.com
#	check_output "a listed name matches" $'match\ta.com' lbf query list.lbf a.com
#	check_error "a missing file is named" "absent.lbf" lbf info absent.lbf
#	finish
#
# It runs in a scratch directory, with the lbf of PATH or else of build/. $ROOT is the top of
# the source tree, and $LBF_DATA the folder of real data, which may be missing.

set -u
export LC_ALL=C.UTF-8
ROOT=$(realpath "${BASH_SOURCE[0]%/*}/..")
LBF_DATA=$(realpath -m "${LBF_DATA:-$ROOT/../shared/data}")
PATH=${LBF_BIN:-$ROOT/build}:$PATH:/usr/sbin:/sbin
SCRATCH=$(mktemp -d)
ktap_count=0
ktap_failures=0
ktap_deferred=()

# defer COMMAND...: runs it when the test ends, the latest first.
defer() {
	ktap_deferred=("${*@Q}" "${ktap_deferred[@]}")
}

ktap_clean_up() {
	local command

	for command in "${ktap_deferred[@]}"; do
		eval "$command" >/dev/null 2>&1
	done
	cd / && rm -rf "$SCRATCH"
}

# note TEXT...: a diagnostic, which may have several lines.
note() {
	local text="$*"

	printf '# %s\n' "${text//$'\n'/$'\n# '}"
}

pass() {
	echo "ok $((++ktap_count)) $1"
}

# fail NAME [DIAGNOSTIC]
fail() {
	[ $# -lt 2 ] || note "${2:0:4000}"
	echo "not ok $((++ktap_count)) $1"
	((++ktap_failures))
	return 1
}

# skip NAME REASON
skip() {
	pass "$1 # SKIP $2"
}

finish() {
	echo "1..$ktap_count"
	exit $((ktap_failures > 0))
}

# require COMMAND...: set-up, whose failure ends the test.
require() {
	run "$@"
	[ "$STATUS" -ne 0 ] || return 0
	fail "set-up: $*" "$(ktap_outcome)"
	finish
}

# run COMMAND...: runs it in this shell, and leaves $STATUS, $OUTPUT and $ERRORS.
run() {
	"$@" >"$SCRATCH/.output" 2>"$SCRATCH/.errors"
	STATUS=$?
	OUTPUT=$(<"$SCRATCH/.output")
	ERRORS=$(<"$SCRATCH/.errors")
}

ktap_outcome() {
	printf 'exit status %s\nstdout: %s\nstderr: %s' "$STATUS" "${OUTPUT:0:1500}" "${ERRORS:0:2000}"
}

# ktap_judge STATUS NAME EXPECTATION: passes if STATUS, that of the comparison, is 0.
ktap_judge() {
	if [ "$1" -eq 0 ]; then
		pass "$2"
	else
		fail "$2" "expected $3"$'\n'"$(ktap_outcome)"
	fi
}

# check_status NAME STATUS COMMAND...
check_status() {
	run "${@:3}"
	ktap_judge $((STATUS != $2)) "$1" "exit status $2 from: ${*:3}"
}

# check NAME COMMAND...: the command succeeds.
check() {
	check_status "$1" 0 "${@:2}"
}

# check_output NAME TEXT COMMAND...: its standard output is exactly TEXT.
check_output() {
	local differs=0

	run "${@:3}"
	[ "$OUTPUT" = "$2" ] || differs=1
	ktap_judge $differs "$1" "the output: $2"
}

# check_match NAME REGEX COMMAND...: its standard output matches the extended REGEX.
check_match() {
	local differs=0

	run "${@:3}"
	[[ $OUTPUT =~ $2 ]] || differs=1
	ktap_judge $differs "$1" "output that matches: $2"
}

# check_error NAME REGEX COMMAND...: it exits 2, and its standard error matches REGEX.
check_error() {
	local differs=0

	run "${@:3}"
	[[ $STATUS -eq 2 && $ERRORS =~ $2 ]] || differs=1
	ktap_judge $differs "$1" "exit status 2 and an error that matches: $2"
}

# check_equal NAME EXPECTED ACTUAL
check_equal() {
	if [ "$2" = "$3" ]; then
		pass "$1"
	else
		fail "$1" "expected: $2"$'\n'"     got: $3"
	fi
}

# relay COMMAND...: counts the results of a program that prints TAP as this test's own.
relay() {
	local line failures=$ktap_failures

	run "$@"
	while IFS= read -r line; do
		case $line in
		"ok "*) pass "${line#ok * }" ;;
		"not ok "*) fail "${line#not ok * }" ;;
		"#"*) echo "$line" ;;
		esac
	done <<<"$OUTPUT"
	[ -z "$ERRORS" ] || note "$ERRORS"
	[[ $STATUS -eq 0 || $ktap_failures -gt $failures ]] || fail "$*" "exit status $STATUS"
}

# wait_until SECONDS COMMAND...: retries until it succeeds.
wait_until() {
	local deadline=$((SECONDS + $1 * ${LBF_SLOWNESS:-1}))

	until "${@:2}" >/dev/null 2>&1; do
		[ "$SECONDS" -le "$deadline" ] || return 1
		# In the guest, starting "sleep" takes much of the time that it should give to others.
		[ -p "$SCRATCH/.idle" ] || mkfifo "$SCRATCH/.idle"
		read -rt 0.1 <>"$SCRATCH/.idle" || true
	done
}

trap ktap_clean_up EXIT
cd "$SCRATCH" || exit 1
echo "KTAP version 1"
