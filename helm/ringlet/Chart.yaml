apiVersion: v2
name: ringlet
description: A URL shortener, as one node on a volume, as one region of a cluster on Cassandra, or as an edge in front of either
type: application
version: 0.3.0
# The default image tag. `make dist` replaces it with the version that it packages.
appVersion: dev
kubeVersion: ">=1.26.0-0"
keywords: [url-shortener, cassandra, geodns]
