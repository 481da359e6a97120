package api

import (
	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

func newEdit(e *wire.LinkEdit) (edit links.Edit, err error) {
	edit = links.Edit{LongURL: e.LongURL, Title: e.Title, Tags: e.Tags, Ref: e.Ref, Redirect: e.Redirect, Disabled: e.Disabled}
	if edit.Settings, err = link.ParseSettings(e.Settings); err != nil {
		return edit, err
	}
	edit.Expiry, err = links.ParseExpiry(e.ExpiresAt, e.TTL)
	return edit, err
}
