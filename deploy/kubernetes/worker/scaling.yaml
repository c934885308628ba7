apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: worker
spec:
  scaleTargetRef:
    name: worker
  # A job passes through the services in turn, and would wait for a pod to start at each.
  minReplicaCount: 1
  maxReplicaCount: 20
  triggers:
    - type: redis
      authenticationRef:
        name: redis
      metadata:
        address: redis.mediakin.svc:6379
        listName: set-for-each-service
        listLength: "8" # units, waiting or running, to a pod
