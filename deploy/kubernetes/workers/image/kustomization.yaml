resources: [../../worker]
nameSuffix: -image
labels:
  - pairs: { mediakin/service: image }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:image" }
