# One node on the embedded store.
existingSecret: ringlet
