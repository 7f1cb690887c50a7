# Sweeps ./vm over tests/ in four shards. The image holds both, and has
# Seedpoint's Debian package installed.
#
# The number of shards is given twice, as `completions` and as SHARDS, since a pod
# is told only its own index. A shard that found failures has done its work, so
# only status 2 or a signal makes Kubernetes retry it. Set --jobs to the CPU limit:
# the default is the node's cores.
#
# The claim must allow ReadWriteMany. Once the job is complete, run
# `seedpoint merge /reports/*.json --json sweep.json` where the volume is mounted.
apiVersion: batch/v1
kind: Job
metadata:
  name: sweep
spec:
  completionMode: Indexed
  completions: &shards 4
  parallelism: *shards
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: sweep
          image: YOUR_IMAGE
          env:
            - {name: SHARDS, value: "4"}
          command: [sh, -c]
          args:
            - |
              k=$(expr "$JOB_COMPLETION_INDEX" + 1)
              seedpoint sweep --corpus tests --shard "$k/$SHARDS" --jobs 2 \
                --json "/reports/$k.json" -- ./vm {}
              case $? in 0 | 1 | 3) ;; *) exit 1 ;; esac
          resources:
            limits: {cpu: 2}
          volumeMounts:
            - {name: reports, mountPath: /reports}
      volumes:
        - name: reports
          persistentVolumeClaim: {claimName: sweep-reports}
