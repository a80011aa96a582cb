# shellcheck shell=bash
# Hosts made of namespaces. Source this first: the script then runs again as the host "head", in a
# network of its own, and whatever it starts ends with it.

if [[ -z ${HOSTS_FOLDER:-} ]]; then
    HOSTS_FOLDER=$(mktemp -d)
    export HOSTS_FOLDER REAL_USER=$UID
    ((UID == 0)) && as_root=() || as_root=(--map-root-user)
    exec unshare "${as_root[@]}" --net --mount --uts --pid --fork --kill-child --mount-proc "$0" "$@"
fi

# The stand-in for ssh gives a command the bare environment that a login would.
cat >"$HOSTS_FOLDER/ssh" <<END
#!/bin/sh
while [ "\${1#-}" != "\$1" ]; do shift; done
host=\$1
shift
exec nsenter --net=/run/netns/\$host --uts=/run/uts/\$host env -i PATH="$PATH" HOME="$HOME" sh -c "\$*"
END
chmod +x "$HOSTS_FOLDER/ssh"
export PATH=$HOSTS_FOLDER:$PATH:/usr/sbin OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp \
    OMPI_MCA_btl_tcp_if_include=10.7.0.0/24 OMPI_MCA_oob_tcp_if_include=10.7.0.0/24 \
    OMPI_MCA_plm_rsh_no_tree_spawn=1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_rtc=^hwloc

# make_hosts COUNT: node1 and so on, at 10.7.0.11 and up. The head's first address leads nowhere.
make_hosts() {
    local i
    mount -t tmpfs none /run
    mkdir /run/uts
    hostname head
    printf '%s\n' "127.0.0.1 localhost" "10.7.0.1 head" >/run/hosts
    mount --bind /run/hosts /etc/hosts
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo
    for i in dead hub; do
        ip link add name $i type bridge
        ip link set $i up
    done
    # Or the hub borrows a node's address, and changes it when that node is cut off.
    ip link set hub address 02:00:00:00:00:01
    ip address add 10.8.0.1/24 dev dead
    ip address add 10.7.0.1/24 dev hub
    for ((i = 1; i <= $1; i++)); do
        echo "10.7.0.$((10 + i)) node$i" >>/run/hosts
        touch /run/uts/node$i
        unshare --uts=/run/uts/node$i hostname node$i
        ip netns add node$i
        ip link add name node$i master hub up type veth peer name eth0 netns node$i
        printf '%s\n' "link set lo up" "link set eth0 up" "address add 10.7.0.$((10 + i))/24 dev eth0" \
            "route add 10.8.0.0/24 via 10.7.0.254" | ip -n node$i -batch -
    done
}

# on HOST COMMAND...: with this environment and folder.
on() {
    nsenter --net="/run/netns/$1" --uts="/run/uts/$1" "${@:2}"
}

# Packets vanish, as in a real partition.
cut_off() {
    ip link set "$1" nomaster
}

reconnect() {
    ip link set "$1" master hub
}

bytes_sent_by() {
    awk -v link="$1:" '$1 == link { print $2 }' /proc/net/dev
}
