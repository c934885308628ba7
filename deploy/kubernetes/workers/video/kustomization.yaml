resources: [../../worker]
nameSuffix: -video
labels:
  - pairs: { mediakin/service: video }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:video" }
