package webhook

import (
	"net/netip"
	"strings"
	"testing"
)

// No address here is called.
func TestGuard(t *testing.T) {
	const public = "1.1.1.1 93.184.216.34 100.128.0.1 172.32.0.1 2606:4700::1111 ::ffff:1.1.1.1 64:ff9b::101:101"
	const listed = "10.20.3.4 ::ffff:10.20.3.4 127.0.0.1 fd00:1::5 fd00:1::5%eth0"
	const private = `127.0.0.2 ::1 0.0.0.0 0.1.2.3 :: 10.21.0.1 172.16.0.1 192.168.1.1 fc00::1 fec0::1 fe80::1 fe80::1%eth0
		169.254.169.254 169.254.170.2 fd00:ec2::254 100.100.100.200 168.63.129.16 192.0.0.192
		198.18.0.1 192.0.2.1 224.0.0.1 ff02::1 240.0.0.1 255.255.255.255 2001:db8::1
		::ffff:169.254.169.254 ::a9fe:a9fe 64:ff9b::a9fe:a9fe 64:ff9b:1::1 2002:a9fe:a9fe::1 2001::1`
	allowing, err := NewGuard([]string{"10.20.0.1/16", " 127.0.0.1", "fd00:1::/32"})
	if err != nil {
		t.Fatal(err)
	}
	for addresses, want := range map[string][2]bool{public: {true, true}, listed: {false, true}, private: {false, false}} {
		for text := range strings.FieldsSeq(addresses) {
			address := netip.MustParseAddr(text)
			if got := [2]bool{Guard{}.Allows(address), allowing.Allows(address)}; got != want {
				t.Errorf("%s is allowed by default and with the list: %v, want %v", text, got, want)
			}
		}
	}
	for _, wrong := range []string{"intranet", "10.0.0.0/33", ""} {
		if _, err := NewGuard([]string{wrong}); err == nil {
			t.Errorf("%q is taken for a network", wrong)
		}
	}
}
