package node

import (
	"errors"
	"net/url"

	"ringlet/internal/outbound/oidc"
	"ringlet/internal/server/login"
)

func (o OIDC) provider() oidc.Config {
	return oidc.Config{
		Issuer: o.Issuer, ClientID: o.ClientID, ClientSecret: o.ClientSecret, CAFile: o.CAFile, Scopes: o.Scopes, GroupsClaim: o.GroupsClaim,
	}
}

func (o OIDC) check() error {
	if o.Issuer == "" && len(o.Operators) > 0 {
		return errors.New("--oidc-operators needs --oidc-issuer: without a provider, no person can sign in")
	}
	return o.provider().Check()
}

// newLogin does not call the provider, so a node starts while that is down.
func (n *Node) newLogin(base *url.URL) (*login.Handler, error) {
	cfg := login.Config{Sessions: n.sessions, Base: base, CPU: n.cpu, Proxies: n.front.proxies, Now: n.cfg.Now, Logger: n.cfg.Logger}
	if n.cfg.OIDC.Issuer == "" {
		return login.New(cfg), nil
	}
	redirectURL := base.String() + login.CallbackPath
	provider, err := oidc.New(n.cfg.OIDC.provider(), redirectURL, n.cfg.Now, n.cfg.Logger)
	if err != nil {
		return nil, err
	}
	n.closers = append(n.closers, provider.Close)
	n.cfg.Logger.Info("company sign-in is on", "issuer", n.cfg.OIDC.Issuer, "redirect_uri", redirectURL)
	cfg.Provider = provider
	return login.New(cfg), nil
}
