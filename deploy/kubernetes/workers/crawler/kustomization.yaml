resources: [../../worker]
nameSuffix: -crawler
labels:
  - pairs: { mediakin/service: crawler }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:crawler" }
