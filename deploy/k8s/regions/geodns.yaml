# Add this to two regions or more, to run Ringlet's own name servers.
geodns:
  enabled: true
  geoip:
    volume:
      persistentVolumeClaim: {claimName: geoip, readOnly: true}
  config:
    domains: [short.example]
    nameservers: [ns1.example.net, ns2.example.net]
    # The addresses are those of each region's Ingress.
    regions:
      us: {location: [38.9, -77.0], addresses: [192.0.2.1], health: "https://us.short.example/-/region-health"}
      eu: {location: [53.3, -6.3], addresses: [198.51.100.1], health: "https://eu.short.example/-/region-health"}
      ap: {location: [1.3, 103.8], addresses: [203.0.113.1], health: "https://ap.short.example/-/region-health"}
