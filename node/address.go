package node

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"syscall"

	"ringlet/internal/link/destination"
	"ringlet/internal/server/listener"
)

func (f *frame) bind(flag, address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("%s %q is not HOST:PORT, as in 127.0.0.1:8080", flag, address)
	}
	port, err := listener.Listen(address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("the address %s is already in use: stop what listens on that port, or choose another with %s", address, flag)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use %s %s: %w", flag, address, err)
	}
	f.closers = append(f.closers, func() error {
		_ = port.Close() // its server has closed it already, if it ran
		return nil
	})
	return port, nil
}

func localURL(scheme string, bound net.Addr) string {
	if tcp := bound.(*net.TCPAddr); tcp.IP.IsUnspecified() {
		return scheme + "://127.0.0.1:" + strconv.Itoa(tcp.Port)
	}
	return scheme + "://" + bound.String()
}

// localURLs returns the spellings under which this machine reaches a port.
func localURLs(scheme string, bound net.Addr) []string {
	urls := []string{localURL(scheme, bound)}
	if tcp := bound.(*net.TCPAddr); tcp.IP.IsLoopback() || tcp.IP.IsUnspecified() {
		urls = append(urls, scheme+"://localhost:"+strconv.Itoa(tcp.Port))
	}
	return urls
}

// site returns the URL under which the node's links are shown, and a policy that refuses links that lead back here.
func (n *Node) site() (*url.URL, *destination.Policy, error) {
	s := n.cfg
	base := cmp.Or(strings.TrimRight(s.BaseURL, "/"), n.URL())
	parsed, err := url.Parse(base)
	if err != nil || !isWebURL(parsed) || !strings.EqualFold(base, parsed.Scheme+"://"+parsed.Host) {
		return nil, nil, fmt.Errorf("--base-url %q must be http:// or https:// and a host, with no path, as in https://short.example", s.BaseURL)
	}
	own := append([]string{base}, localURLs(n.front.scheme(), n.publicPort.Addr())...)
	if s.RegionURL != "" {
		own = append(own, s.RegionURL)
	}
	if n.plainPort != nil {
		plain := n.plainPort.Addr().(*net.TCPAddr)
		own = append(own, localURLs("http", plain)...)
		own = append(own, "http://"+net.JoinHostPort(parsed.Hostname(), strconv.Itoa(plain.Port)), n.secureBase(parsed).String())
	}
	policy, err := destination.NewPolicy(s.Schemes, own)
	if err != nil {
		return nil, nil, fmt.Errorf("--schemes or --base-url: %w", err)
	}
	return parsed, policy, nil
}

func isWebURL(u *url.URL) bool {
	return u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}
