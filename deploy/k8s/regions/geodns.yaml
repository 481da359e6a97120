# Add this to two regions or more, to run Ringlet's own name servers.
geodns:
  enabled: true
  config:
    domains: [short.example]
    nameservers: [ns1.example.net, ns2.example.net]
    defaultRegion: us
    # The addresses are those of each region's Ingress.
    regions:
      us: {location: [38.9, -77.0], addresses: [192.0.2.1], health: "https://us.short.example/-/region-health"}
      eu: {location: [53.3, -6.3], addresses: [198.51.100.1], health: "https://eu.short.example/-/region-health"}
      ap: {location: [1.3, 103.8], addresses: [203.0.113.1], health: "https://ap.short.example/-/region-health"}
    # These servers hold the whole zone, so the health checks need the regional names from them.
    records:
      - {name: us.short.example, type: A, value: 192.0.2.1}
      - {name: eu.short.example, type: A, value: 198.51.100.1}
      - {name: ap.short.example, type: A, value: 203.0.113.1}
