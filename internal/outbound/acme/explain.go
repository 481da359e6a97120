package acme

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	protocol "github.com/mholt/acmez/v3/acme"

	"ringlet/internal/service/certificates"
)

var errUnusable = errors.New("the authority sent a certificate that cannot be used")

// explain says what went wrong and what to do about it, and then quotes the authority.
func explain(name string, err error) *certificates.OrderError {
	failed := func(cause certificates.Cause, words string, detail any) *certificates.OrderError {
		return &certificates.OrderError{Cause: cause, Reason: fmt.Sprintf("%s (%.400s)", words, detail)}
	}
	if problem, ok := errors.AsType[protocol.Problem](err); ok {
		cause, words := explainProblem(name, problem)
		return failed(cause, words, problem.Detail)
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return failed(certificates.Outage, "The authority's own certificate is not trusted. Check --acme-directory and --acme-ca.", untrusted.Err)
	}
	if call, ok := errors.AsType[*url.Error](err); ok {
		return failed(certificates.Outage, "This server could not reach the authority.", call)
	}
	if errors.Is(err, errUnusable) {
		return failed(certificates.Refused, "The order could not be finished.", err)
	}
	return failed(certificates.Outage, "The order could not be finished.", err)
}

func explainProblem(name string, problem protocol.Problem) (certificates.Cause, string) {
	switch problem.Type {
	case protocol.ProblemTypeDNS:
		return certificates.Refused, "The authority found no address for " + name + ". Point its DNS at this server."
	case protocol.ProblemTypeConnection:
		return certificates.Refused, "The authority could not connect to " + name +
			". Check that its DNS points at this server, and that port 443 or 80 is open to the internet."
	case protocol.ProblemTypeCAA:
		return certificates.Refused, "A CAA record in the DNS of " + name + " does not allow this authority. Add one that does."
	case protocol.ProblemTypeRateLimited:
		return certificates.Refused, "The authority's rate limit is reached."
	case protocol.ProblemTypeRejectedIdentifier, protocol.ProblemTypeUnsupportedIdentifier:
		return certificates.Rejected, "The authority issues no certificate for " + name + "."
	case protocol.ProblemTypeInvalidContact, protocol.ProblemTypeUnsupportedContact:
		return certificates.Refused, "The authority refused --acme-email."
	case protocol.ProblemTypeExternalAccountRequired:
		return certificates.Refused, "The authority needs an external account, which Ringlet cannot give. Choose another --acme-directory."
	}
	if _, checked := problem.Resource.(protocol.Authorization); checked {
		return certificates.Refused, "The authority's check of " + name + " did not reach this server. " +
			"Point its DNS here. Behind a proxy or CDN, let port 80 through to --http-listen."
	}
	if problem.Status >= http.StatusInternalServerError {
		return certificates.Outage, "The authority is not working just now."
	}
	return certificates.Refused, "The authority refused the order."
}
