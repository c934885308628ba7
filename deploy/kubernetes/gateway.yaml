apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: mediakin, app.kubernetes.io/component: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: mediakin, app.kubernetes.io/component: gateway }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gateway
          image: mediakin
          command: [mediakin, serve, --host, 0.0.0.0, --port, "8000"]
          env:
            - name: MEDIAKIN_TOKEN
              valueFrom: { secretKeyRef: { name: mediakin, key: MEDIAKIN_TOKEN } }
            - name: REDIS_PASSWORD
              valueFrom: { secretKeyRef: { name: mediakin, key: REDIS_PASSWORD } }
            - name: MEDIAKIN_BROKER_URL
              value: redis://:$(REDIS_PASSWORD)@redis:6379/0
          envFrom:
            - configMapRef: { name: mediakin }
            # Left out where the pod has a role that may use the bucket.
            - secretRef: { name: mediakin-s3, optional: true }
          ports:
            - { name: http, containerPort: 8000 }
          resources:
            requests: { cpu: 100m, memory: 1Gi, ephemeral-storage: 4Gi }
            limits: { memory: 4Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 10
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
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: { app.kubernetes.io/name: mediakin, app.kubernetes.io/component: gateway }
  ports:
    - { name: http, port: 8000, targetPort: http }
