# shellcheck shell=bash
# Debian systems in folders: a bare one from debootstrap, and others laid over it. Each has the
# ordinary user "user". To keep them from run to run, name a folder in $DEBIAN_ROOTS.

ROOTS=${DEBIAN_ROOTS:-$TMPDIR/roots}

make_bare_root() {
    local root=$ROOTS/bare/files mirror suite
    ((UID == 0)) || skip "debootstrap needs root"
    [[ ! -e $ROOTS/bare/layers ]] || return 0
    # shellcheck disable=SC2016 # these are apt's variables
    read -r mirror suite < <(apt-get indextargets --format '$(REPO_URI) $(CODENAME)' 'Label: Debian') ||
        skip "apt has no Debian mirror"
    rm -rf "$root"
    mkdir -p "$root"
    unshare --mount debootstrap --variant=minbase "$suite" "$root" "$mirror"
    cp /etc/hosts "$root/etc"
    apt-config dump | sed -n '/^Acquire::https\?::Proxy/p' >"$root/etc/apt/apt.conf.d/proxy"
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

install_packages() {
    as root "apt-get update -qq && apt-get install -y -qq --no-install-recommends $* >/dev/null"
}
