#!/usr/bin/env bash
# A Slurm job with one rank for each GPU: sbatch scripts/job.sbatch DECK [ARGUMENT]...
#SBATCH --job-name=cloverleaf
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=00:30:00

# With MPICH, use --mpi=pmi2. `--device gpu` fails at once on a node whose Vulkan driver is missing.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  cloverleaf-rs run "$@" --device gpu --output "output/job-$SLURM_JOB_ID"
