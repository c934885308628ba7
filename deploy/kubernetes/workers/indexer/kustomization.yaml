resources: [../../worker]
nameSuffix: -indexer
labels:
  - pairs: { mediakin/service: indexer }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:indexer" }
