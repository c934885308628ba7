resources: [../../worker]
nameSuffix: -text
labels:
  - pairs: { mediakin/service: text }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:text" }
