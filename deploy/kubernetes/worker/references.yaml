# So that a ScaledObject follows its Deployment's name.
nameReference:
  - kind: Deployment
    fieldSpecs:
      - { kind: ScaledObject, path: spec/scaleTargetRef/name }
