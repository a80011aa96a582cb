# shellcheck shell=bash
# Debian systems in folders: a bare one from debootstrap, and others laid over it. Each has the
# ordinary user "user". To keep them from run to run, name a folder in $DEBIAN_ROOTS.

ROOTS=${DEBIAN_ROOTS:-$TMPDIR/roots}
# The first suite whose own GCC is new enough.
SUITE=forky

make_bare_root() {
    local root=$ROOTS/bare/files mirror
    ((UID == 0)) || skip "debootstrap needs root"
    [[ ! -e $ROOTS/bare/layers ]] || return 0
    # shellcheck disable=SC2016 # this is apt's variable
    read -r mirror < <(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian') ||
        skip "apt has no Debian mirror"
    rm -rf "$root"
    mkdir -p "$root"
    # An earlier debootstrap has no script by the suite's name.
    unshare --mount debootstrap --variant=minbase "$SUITE" "$root" "$mirror" sid
    cp /etc/hosts "$root/etc"
    # The root reaches the mirror on the same terms as this machine.
    apt-config dump | sed -En '/^Acquire::(https?::Proxy|Check-)/p' >"$root/etc/apt/apt.conf.d/mirror"
    echo force-unsafe-io >"$root/etc/dpkg/dpkg.cfg.d/no-sync"
    # No package is to start a service in this machine's network.
    printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d"
    chroot "$root" useradd --create-home --shell /bin/bash user
    echo "$root" >"$ROOTS/bare/layers"
}

# new_root NAME BASE: it becomes the present one.
new_root() {
    make_bare_root
    ROOT=$ROOTS/$1
    rm -rf "$ROOT"
    mkdir -p "$ROOT"/{files,work,mounted}
    cp "$ROOTS/$2/layers" "$ROOT/below"
    echo "$ROOT/files:$(<"$ROOT/below")" >"$ROOT/layers"
}

# Not chroot, in which a user can make no namespace.
enter_root() {
    set -e
    local top=$ROOT/mounted
    mount -t overlay overlay -o "lowerdir=$(<"$ROOT/below"),upperdir=$ROOT/files,workdir=$ROOT/work" "$top"
    mount -t proc proc "$top/proc"
    mount --bind -o ro /sys "$top/sys"
    mount --rbind /dev "$top/dev"
    mount -t tmpfs tmpfs "$top/dev/shm"
    mount --bind . "$top/mnt"
    cd "$top"
    pivot_root . media
    hash -r
    umount --lazy /media
    env -i TERM=dumb "${@:3}" /sbin/runuser --login --whitelist-environment="$(IFS=,; echo "${*%%=*}")" \
        "$1" --command "set -eux -o pipefail; $2"
}

# as USER SCRIPT [NAME=VALUE]...: in the present root, where /mnt is the test's folder. Whatever the
# script starts ends with it.
as() {
    chmod 777 .
    ROOT=$ROOT unshare --mount --pid --ipc --fork --kill-child \
        bash -c "$(declare -f enter_root); enter_root \"\$@\"" - "$@" \
        DEBIAN_FRONTEND=noninteractive ${CFLAGS+"CFLAGS=$CFLAGS"}
}

# The suite's Node.js and CMake are too old, so the present root gets copies of this machine's.
lend_tools() {
    local to=$ROOT/files/opt/tools cmake npm
    cmake=$(realpath "$(command -v cmake)") npm=$(realpath "$(command -v npm)")
    mkdir -p "$to"/{bin,lib,share} "$ROOT/files/usr/local/bin"
    cp "$(node -p process.execPath)" "$cmake" "$to/bin"
    ldd "$cmake" | awk '$3 ~ "/bin/../lib" { print $3 }' | xargs -r cp -t "$to/lib"
    cp -R "$(cmake --system-information | sed -n 's/^CMAKE_ROOT "\(.*\)"/\1/p')" "$to/share"
    cp -RL "${npm%/bin/*}" "$to/npm"
    ln -s ../npm/bin/npm-cli.js "$to/bin/npm"
    ln -s /opt/tools/bin/{node,npm,cmake} "$ROOT/files/usr/local/bin"
    install_packages libatomic1
}

install_packages() {
    as root "apt-get update -qq && apt-get install -y -qq --no-install-recommends $* >/dev/null"
}
