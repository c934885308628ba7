# See docs/deployment.md. Needs KEDA, and a Secret named mediakin in this namespace.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: mediakin

images:
  - name: mediakin
    newName: registry.example.com/mediakin
    newTag: 0.1.0

configMapGenerator:
  - name: mediakin
    literals:
      - MEDIAKIN_STORE=s3://mediakin/store
      - AWS_REGION=us-east-1
      - MEDIAKIN_CACHE_MEGABYTES=1024 # it lies in a pod's ephemeral storage

resources:
  - redis.yaml
  - gateway.yaml
  - workers/crawler
  - workers/separator
  - workers/text
  - workers/image
  - workers/audio
  - workers/video
  - workers/mapper
  - workers/combiner
  - workers/indexer
  - workers/classifier

patches:
  # These are busy for most of a job, and hold the models.
  - target:
      kind: Deployment
      labelSelector: mediakin/service in (separator, text, image, audio, video)
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources/requests
        value: { cpu: 500m, memory: 1Gi, ephemeral-storage: 4Gi }
