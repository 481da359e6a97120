package wire

import "time"

// CertificateState says how far a domain is with its certificate.
type CertificateState string

// The states of a certificate.
const (
	CertificatePending     CertificateState = "pending"
	CertificateIssued      CertificateState = "issued"
	CertificateFailed      CertificateState = "failed"
	CertificateUnsupported CertificateState = "unsupported"
	CertificateFromFile    CertificateState = "file"
)

// CertificateStates returns every state of a certificate.
func CertificateStates() []CertificateState {
	return []CertificateState{CertificatePending, CertificateIssued, CertificateFailed, CertificateUnsupported, CertificateFromFile}
}

// Certificate describes a domain's TLS certificate, on a server that orders them.
type Certificate struct {
	State     CertificateState `json:"state" enum:"pending,issued,failed,unsupported,file"`
	ExpiresAt time.Time        `json:"expiresAt,omitzero" doc:"Of the certificate in use, also while its renewal fails. Absent without one."`
	RenewsAt  time.Time        `json:"renewsAt,omitzero" doc:"When an issued one is due for renewal."`
	Reason    string           `json:"reason,omitzero" doc:"Why the last order failed, or why the name can have no certificate."`
	FailedAt  time.Time        `json:"failedAt,omitzero" doc:"When the last order failed."`
	NextTryAt time.Time        `json:"nextTryAt,omitzero" doc:"When the server tries again by itself."`
}
