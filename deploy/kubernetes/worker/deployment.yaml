apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: mediakin, app.kubernetes.io/component: worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: mediakin, app.kubernetes.io/component: worker }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 3660 # a minute over MEDIAKIN_DRAIN_SECONDS
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: worker
          image: mediakin
          # One process, since a pod sees all the cores of its node.
          command: [mediakin, worker, $(SERVICE), --workers, "1"]
          env:
            - name: SERVICE
              valueFrom: { fieldRef: { fieldPath: "metadata.labels['mediakin/service']" } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: mediakin, key: REDIS_PASSWORD } }
            - name: MEDIAKIN_BROKER_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
            # A unit's time limit, so that a pod that is scaled down finishes its unit.
            - { name: MEDIAKIN_DRAIN_SECONDS, value: "3600" }
          envFrom:
            - configMapRef: { name: mediakin }
            # Left out where the pod has a role that may use the bucket.
            - secretRef: { name: mediakin-s3, optional: true }
          resources:
            requests: { cpu: 100m, memory: 512Mi, ephemeral-storage: 1Gi }
            limits: { memory: 32Gi } # a million texts need 2.3 GB
          # Not a liveness probe: workers wait for Redis, and need no restart when it is down.
          readinessProbe:
            exec: { command: [python, -m, mediakin_services.runtime.health] }
            periodSeconds: 30
            timeoutSeconds: 15
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: cache, mountPath: /cache }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: cache, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
