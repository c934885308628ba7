# The template of every folder in ../workers.
resources: [deployment.yaml, scaling.yaml]
configurations: [references.yaml]
