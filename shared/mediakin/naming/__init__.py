"""Names for clusters, from their texts, their pictures, or what their files are labelled."""
