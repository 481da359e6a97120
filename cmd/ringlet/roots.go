package main

// The container image has no certificate store. These roots are used only where the system has none.
import _ "golang.org/x/crypto/x509roots/fallback"
