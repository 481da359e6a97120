package domaincheck

import (
	"bytes"
	"cmp"
	"crypto/x509"
	"errors"
	"strings"
	"time"

	"ringlet/internal/link/shorturl"
)

const (
	renewCertificate = `Renew it, and reload the proxy. With --acme, "ringlet domain list" says why renewing fails.`

	// A certificate is about to expire in its last renewalTime, or in the last quarter of its life if that is shorter.
	// ACME clients renew before either.
	renewalTime = 14 * 24 * time.Hour
	dateLayout  = "2006-01-02 15:04 UTC"
	shownNames  = 3
)

// judgeCertificate judges the name, the dates and the issuer apart, so that one fault hides no other.
func (t *target) judgeCertificate(chain []*x509.Certificate) (findings []Finding) {
	leaf := chain[0]
	if leaf.VerifyHostname(t.site.Hostname()) != nil {
		findings = append(findings, problem(Certificate, "The certificate is for %s, not for %s.", namesOf(leaf), t.site.Hostname()).
			withFix("%s", t.howToGetCertificate()))
	}

	now := t.Now()
	end := leaf.NotAfter.UTC().Format(dateLayout)
	validAt := now
	switch {
	case now.After(leaf.NotAfter):
		validAt = leaf.NotAfter
		findings = append(findings, problem(Certificate, "The certificate expired on %s.", end).withFix(renewCertificate))
	case now.Before(leaf.NotBefore):
		validAt = leaf.NotBefore
		findings = append(findings, problem(Certificate, "The certificate is not valid until %s.", leaf.NotBefore.UTC().Format(dateLayout)).
			withFix("Check this machine's clock, or go back to the last certificate until then."))
	case leaf.NotAfter.Sub(now) < min(renewalTime, leaf.NotAfter.Sub(leaf.NotBefore)/4):
		findings = append(findings, problem(Certificate, "The certificate is about to expire, on %s.", end).withFix(renewCertificate))
	}

	if err := t.verifyChain(chain, validAt); err != nil {
		findings = append(findings, t.explainUntrusted(chain, err))
	}
	if findings == nil {
		return []Finding{passed(Certificate, "The certificate is from %s, and valid until %s.", issuerOf(leaf), end)}
	}
	return findings
}

func (t *target) howToGetCertificate() string {
	const get = "Get a certificate for this name, and give it to the proxy or --tls-cert. "
	if !strings.EqualFold(t.site.Hostname(), shorturl.ParseHost(t.probe.Domain).Name) {
		return get + "--acme orders none for www. before a domain."
	}
	return get + `With --acme, "ringlet domain list" says why there is none.`
}

func (t *target) verifyChain(chain []*x509.Certificate, at time.Time) error {
	options := x509.VerifyOptions{Roots: t.Roots, Intermediates: x509.NewCertPool(), CurrentTime: at}
	for _, intermediate := range chain[1:] {
		options.Intermediates.AddCert(intermediate)
	}
	_, err := chain[0].Verify(options)
	return err
}

func (t *target) explainUntrusted(chain []*x509.Certificate, err error) Finding {
	const ownAuthority = "If the authority is your own, give its certificate with --ca."
	const fullChain = "Serve the whole chain that the authority gave you, such as certbot's fullchain.pem and not cert.pem. "
	leaf := chain[0]
	_, unknownIssuer := errors.AsType[x509.UnknownAuthorityError](err)
	switch {
	case !unknownIssuer:
		return problem(Certificate, "The certificate is not trusted: %s.", strings.TrimPrefix(err.Error(), "x509: ")).
			withFix(fullChain + ownAuthority)
	case bytes.Equal(leaf.RawIssuer, leaf.RawSubject):
		return problem(Certificate, "The certificate is self-signed, so it is not trusted.").withFix("%s", t.howToGetCertificate())
	case len(chain) == 1 || leaf.CheckSignatureFrom(chain[1]) != nil:
		return problem(Certificate, "The certificate is not trusted, and its chain is incomplete: that of its issuer, %s, is not sent with it.",
			issuerOf(leaf)).withFix(fullChain + ownAuthority)
	}
	return problem(Certificate, "The certificate is not trusted: this machine does not know the authority %s.", issuerOf(chain[len(chain)-1])).
		withFix("Get one from a public authority. " + ownAuthority)
}

func issuerOf(certificate *x509.Certificate) string {
	return cmp.Or(certificate.Issuer.CommonName, certificate.Issuer.String())
}

func namesOf(certificate *x509.Certificate) string {
	names := certificate.DNSNames
	if len(names) > shownNames {
		return strings.Join(names[:shownNames], ", ") + " and others"
	}
	return cmp.Or(strings.Join(names, ", "), "no DNS name")
}
