resources: [../../worker]
nameSuffix: -mapper
labels:
  - pairs: { mediakin/service: mapper }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:mapper" }
