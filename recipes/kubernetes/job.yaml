# Scores a handler in eight shards. It needs an image that holds `host` and `sh`, and a volume that holds
# the handler and the cases and that user 10001 can write. When it is complete, merge /data/shards/*.json.
apiVersion: batch/v1
kind: Job
metadata:
  name: security-benchmark
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimitPerIndex: 2
  # A pod that is being stopped still writes its file, so its replacement must wait for it.
  podReplacementPolicy: Failed
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: { runAsNonRoot: true, runAsUser: 10001, fsGroup: 10001 }
      containers:
        - name: host
          image: registry.example/handler-host:0.2.0
          workingDir: /data
          command:
            - sh
            - -c
            - |
              # Only this shell gets the pod's SIGTERM, and it runs a trap only while it is in `wait`.
              trap 'kill -TERM $!; wait $!; exit 143' TERM
              host "$@" --shard "$JOB_COMPLETION_INDEX/$SHARDS" --output "shards/$JOB_COMPLETION_INDEX.json" &
              wait $!
              status=$?
              # A violation (1) or a guest that cannot run (4) is a result, which the merge judges.
              case $status in 1 | 4) exit 0 ;; *) exit $status ;; esac
            - sh
          args: [run, handler.wasm, --corpus, cases, --seed, "7", --jobs, "2"]
          env:
            - { name: SHARDS, value: "8" } # as `completions`
            - { name: HOST_CACHE_DIR, value: /tmp/cache }
          resources:
            limits: { cpu: "2", memory: 6Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: benchmark-data } }
        - { name: tmp, emptyDir: {} }
