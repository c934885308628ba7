resources: [../../worker]
nameSuffix: -separator
labels:
  - pairs: { mediakin/service: separator }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:separator" }
