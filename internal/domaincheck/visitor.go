package domaincheck

import "net/netip"

// oneClient is what follows when the visitor's address is lost.
const oneClient = "all visitors count as one client, with one rate limit and one country"

// judgeVisitor compares the address that Ringlet takes for this machine's with the way that the request came.
// The check sends no X-Forwarded-For, so a proxy wrote any that arrives.
func (t *target) judgeVisitor(r reply) Finding {
	answer := r.answer
	trust := `Add %s, or its network, to --trusted-proxies of "ringlet serve".`
	if answer.Edge != "" {
		trust = `Add %s, or its network, to --trusted-proxies of "ringlet edge".`
	}
	peer := answer.Peer.Addr().Unmap()
	forwarded := len(answer.ForwardedFor) > 0
	proxied := !answer.KeptHopOption || answer.TLS != (t.site.Scheme == "https")

	switch {
	case forwarded && !answer.PeerTrusted:
		return problem(Visitor, "The proxy at %s is not trusted, so %s.", peer, oneClient).withFix(trust, peer)
	case forwarded && !namesAddress(answer.ForwardedFor[0], answer.Visitor):
		return problem(Visitor, "Of several proxies, the one at %s is not trusted, so %s.", answer.Visitor, oneClient).
			withFix(trust, answer.Visitor)
	case !forwarded && proxied:
		finding := problem(Visitor, "The proxy at %s passes no visitor's address, so %s.", peer, oneClient).
			withFix(`Have it set X-Forwarded-For. In nginx, add "proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;".`)
		if !answer.PeerTrusted {
			finding = finding.withFix("%s "+trust, finding.Fix, peer)
		}
		return finding
	case answer.Visitor != r.local.Addr().Unmap() && (answer.Visitor.IsPrivate() || answer.Visitor.IsLoopback()):
		return warning(Visitor, "Ringlet takes this machine for %s, a private address that is not its own.", answer.Visitor).
			withFix("Run the check from another network. If it says the same, a load balancer or port forwarder hides addresses, and %s.", oneClient)
	}
	return passed(Visitor, "Ringlet sees the visitor's address, here %s.", answer.Visitor)
}

// namesAddress reports whether an entry of X-Forwarded-For, which may have a port, is an address.
func namesAddress(entry string, want netip.Addr) bool {
	address, _ := parseAddress(entry)
	return address.Addr().Unmap().WithZone("") == want
}
