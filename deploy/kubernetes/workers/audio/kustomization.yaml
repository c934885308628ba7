resources: [../../worker]
nameSuffix: -audio
labels:
  - pairs: { mediakin/service: audio }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:audio" }
