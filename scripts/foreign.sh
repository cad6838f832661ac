# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # the caller sets $target
# Unpacks packages of other architectures and suites into $target. They come from the Debian mirror
# that apt uses, but through package lists of their own, so that nothing is installed and apt's
# sources stay as they are.

# Moves to a scratch directory, or exits if the target is there already.
begin() {
	mkdir -p "${target%/*}"
	exec 9>"$target.lock"
	flock 9
	[ ! -d "$target" ] || exit 0
	scratch=$(mktemp -d "$target.XXXXXX")
	trap 'rm -rf "$scratch"' EXIT
	cd "$scratch" || exit
}

apt() {
	"apt-$1" -qq -o Dir::Etc::SourceList="$PWD/apt/sources.list" -o Dir::Etc::SourceParts=- \
		-o Dir::State::Lists="$PWD/apt/lists" -o Dir::State::status=/dev/null \
		-o Dir::Cache="$PWD/apt" -o Acquire::Languages=none -o APT::Sandbox::User=root \
		-o APT::Architecture="${architectures%%,*}" -o APT::Architectures="$architectures" "${@:2}"
}

# use_suites ARCHITECTURES SUITE...: the first architecture is that of a package named without one.
use_suites() {
	local mirror suite

	architectures=$1
	# shellcheck disable=SC2016 # for apt to expand
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[ "$mirror" ] || { echo "${0##*/}: apt has no list from a Debian mirror" >&2 && exit 2; }
	mkdir -p apt/{lists,archives}/partial
	for suite in "${@:2}"; do
		echo "deb [arch=$1 signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
	done >apt/sources.list
	apt get update
}

# download_all PACKAGE...: with all that they depend on.
download_all() {
	apt get install -y --download-only --no-install-recommends "$@"
	mv apt/archives/*.deb .
}

unpack() {
	local package

	mkdir -p usr/{bin,lib,lib64}
	ln -s usr/{bin,lib,lib64} .
	for package in *.deb; do
		dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink --exclude=./usr/share/{doc,locale,man}
	done
	rm -r ./*.deb apt
}

finish() {
	chmod 755 .
	mv "$scratch" "$target"
}
