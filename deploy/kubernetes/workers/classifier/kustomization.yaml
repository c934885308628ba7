resources: [../../worker]
nameSuffix: -classifier
labels:
  - pairs: { mediakin/service: classifier }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:classifier" }
