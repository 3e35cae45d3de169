# Each stage is one Slurm array of --nj tasks. The work folder and the corpus must be on a shared file system.
_target_: sail.steps.launchers.slurm.Slurm
tasks: 32 # where --nj is not given
partition: null
account: null
qos: null
minutes: 240 # time limit of a task
mem: null # such as 4G; null is the partition's default
cpus: 1 # of a task
sbatch: {} # further options, such as +launcher.sbatch.constraint=avx2
