resources: [../../worker]
nameSuffix: -combiner
labels:
  - pairs: { mediakin/service: combiner }
    includeSelectors: true
patches:
  - target: { kind: ScaledObject }
    patch: |
      - { op: replace, path: /spec/triggers/0/metadata/listName, value: "mediakin:backlog:combiner" }
