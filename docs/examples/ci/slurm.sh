#!/bin/sh
# Sweeps ./vm over tests/ in four shards. Run it in a folder that the nodes share.
# `seedpoint` must be on their PATH. --array alone gives the number of shards, and
# the script exits with the merge's status. At its time limit Slurm sends SIGTERM,
# and the shard writes a report that is marked incomplete.
set -eu
mkdir shards
job=$(sbatch --parsable --array=0-3 <<'END'
#!/bin/sh
k=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
exec seedpoint sweep --corpus tests --shard "$k/$SLURM_ARRAY_TASK_COUNT" \
  --jobs "$SLURM_CPUS_ON_NODE" --json "shards/$k.json" -- ./vm {}
END
)
sbatch --wait --dependency="afterany:${job%%;*}" \
  --wrap 'seedpoint merge shards/*.json --json sweep.json'
