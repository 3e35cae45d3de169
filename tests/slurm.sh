#!/usr/bin/env bash
# Runs a recipe and a sweep on a real one-node Slurm, bound to 127.0.0.1, and compares them with local runs.
# It needs root, and Debian's slurmctld, slurmd, slurm-client and munge. It is not part of tests/run.sh.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
[[ -n ${SAIL:-} ]] || "$root/steps/install.sh"
sail=${SAIL:-$root/.venv/bin/sail}

top=$(mktemp -d)
chmod 755 "$top"
trap 'kill $(jobs -p) 2>/dev/null; wait; rm -rf "$top"' EXIT
cd "$top"
mkdir state spool
node=$(hostname -s)
export SLURM_CONF=$top/slurm.conf
cat >slurm.conf <<CONF
ClusterName=sail
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
AuthInfo=socket=$top/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=$top/state
SlurmdSpoolDir=$top/spool
SlurmctldPidFile=$top/slurmctld.pid
SlurmdPidFile=$top/slurmd.pid
NodeName=$node NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=$node Default=YES State=UP
CONF

wait_for() {
    for _ in {1..60}; do
        "$@" && return
        sleep 1
    done
    tail ./*.log
    echo "error: Slurm did not start" >&2
    exit 1
}
is_idle() { [[ $(sinfo --noheader --format %t 2>/dev/null) == idle ]]; }

mungekey --create --keyfile munge.key
munged --foreground --key-file "$top/munge.key" --socket "$top/munge.socket" --pid-file "$top/munge.pid" \
    --seed-file "$top/munge.seed" >munge.log 2>&1 &
wait_for test -S munge.socket
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
wait_for is_idle

mkdir own
cat >own/own_code.py <<'PYTHON'
import time

class Whole:
    def __init__(self, wait):
        self.wait = wait

    def __call__(self, recording):
        time.sleep(self.wait)
        return [(0, recording.duration, "all")]
PYTHON
echo '{ _target_: own_code.Whole, wait: 0 }' >own/mine.yaml

for launcher in local slurm; do
    common=(--work-dir "$launcher, run" --nj 2 "launcher=$launcher" corpus.seconds=60)
    # Inside another job, this would bind each task to a CPU that the node does not have.
    SLURM_CPU_BIND=map_cpu:999 "$sail" run "${common[@]}" --systems sail,bic,own/mine.yaml,fusion
    "$sail" sweep "${common[@]}" system=sail system.eta=0.05,0.1 features.num_ceps=12,19
done

ls "slurm, run"/exp/demo/log/slurm/*_result.pkl >/dev/null # the work really went through Slurm
for file in results.csv sweep.csv report.html {sail,bic,mine,fusion}/{train,test}/hyp.rttm; do
    cmp "local, run/exp/demo/$file" "slurm, run/exp/demo/$file"
done
echo "Slurm and local runs give the same bytes"

# A partition that does not exist, a task that is killed, and one out of time each end the run with a message.
fails_with() { ! "$sail" run --systems bic launcher=slurm "${@:2}" 2>said && grep "error: Slurm: .*$1" said; }
fails_with "nvalid partition" launcher.partition=nowhere
(
    until [[ $(squeue --noheader) ]]; do sleep 0.1; done
    scancel --name sail
) &
fails_with "ended with no result" +launcher.sbatch.begin=now+1hour
fails_with "launcher.minutes" --systems own/mine.yaml system.wait=600 corpus.seconds=30 launcher.minutes=1 --nj 1
