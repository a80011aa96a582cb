# shellcheck shell=bash
# Slurm on the head, node1 and node2. Source hosts.bash first.

start_slurm() {
    ((REAL_USER == 0)) || skip "Slurm needs root"
    mkdir -p slurm/state
    head -c 64 /dev/urandom >/run/munge.key
    chmod 600 /run/munge.key
    munged -F --force --key-file /run/munge.key --socket /run/munge --pid-file /run/munge.pid \
        --seed-file /run/munge.seed 2>/dev/null &
    export SLURM_CONF=$PWD/slurm/conf
    printf '%s\n' ClusterName=test SlurmctldHost=head SlurmUser=root AuthInfo=socket=/run/munge \
        "StateSaveLocation=$PWD/slurm/state" "SlurmdSpoolDir=/run/slurm-%n" "SlurmdPidFile=/run/%n.pid" \
        SlurmctldPidFile=/run/slurmctld.pid ProctrackType=proctrack/linuxproc TaskPlugin=task/none \
        MpiDefault=pmi2 SchedulerParameters=batch_sched_delay=0 SlurmdParameters=config_overrides \
        "NodeName=node[1-2] CPUs=2" "PartitionName=test Nodes=ALL Default=YES" >"$SLURM_CONF"
    eventually [ -S /run/munge ]
    slurmctld -D 2>slurm/log &
    for host in node1 node2; do nsenter --net=/run/netns/$host --uts=/run/uts/$host slurmd -D 2>slurm/$host & done
    eventually sh -c 'sinfo -ho %t | grep -qx idle'
}
