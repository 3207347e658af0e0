# Three shards every 15 minutes. First: kubectl create secret generic nightshift --from-env-file=env
apiVersion: v1
kind: ConfigMap
metadata:
  name: nightshift
data:
  config.yaml: |
    owners: [octocat]
    providers:
      - kind: zai
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: nightshift
spec:
  # Each shard keeps to a folder of its own. The volume must support file locks.
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 30Gi
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: nightshift
spec:
  schedule: "*/15 * * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      completionMode: Indexed
      completions: 3
      parallelism: 3
      # The next tick resumes a failed shard, and its failure does not end the others.
      backoffLimitPerIndex: 0
      template:
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          # bubblewrap makes user namespaces and mounts a fresh /proc. That takes hostUsers, procMount and both profiles.
          hostUsers: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            fsGroup: 1000
            fsGroupChangePolicy: OnRootMismatch
          containers:
            - name: nightshift
              image: nightshift:latest
              command: [sh, -c]
              # The shard's index comes from JOB_COMPLETION_INDEX. The count must equal `completions`.
              args:
                - mkdir -p "$NIGHTSHIFT_HOME" && ln -sf /config/config.yaml "$NIGHTSHIFT_HOME" && exec nightshift run --shard 3
              envFrom:
                - secretRef:
                    name: nightshift
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
                procMount: Unmasked
                seccompProfile:
                  type: Unconfined
                appArmorProfile:
                  type: Unconfined
              resources:
                requests:
                  cpu: 500m
                  memory: 1Gi
                limits:
                  memory: 5Gi
              volumeMounts:
                - name: data
                  mountPath: /data
                - name: config
                  mountPath: /config
                  readOnly: true
          volumes:
            - name: data
              persistentVolumeClaim:
                claimName: nightshift
            - name: config
              configMap:
                name: nightshift
