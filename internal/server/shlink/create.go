package shlink

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

const (
	// These are Shlink's.
	minCodeLength, defaultCodeLength = 4, 5
	// maxDraws bounds the random codes that one create tries.
	maxDraws          = 10
	maxIdempotencyKey = 255
)

// creation is a request for a link. If length is set, its code is prefix and then so many random characters.
type creation struct {
	links.Request
	prefix       string
	length       int
	findIfExists bool
}

func (c *call) create(ctx context.Context) (any, error) {
	body, err := c.body()
	if err := cmp.Or(err, c.query.done()); err != nil {
		return nil, err
	}
	return c.createFrom(ctx, body)
}

func (c *call) shorten(ctx context.Context) (any, error) {
	accepted, _, _ := strings.Cut(string(c.req.Request.Header.Peek("Accept")), ",")
	asText := strings.Contains(strings.ToLower(accepted), "text/plain")
	if c.query.has("format") {
		asText = c.query.choice("format", "json", "txt") == "txt"
	}
	body := &fields{values: object{"longUrl": c.query.take("longUrl")}}
	if err := c.query.done(); err != nil {
		return nil, err
	}
	shown, err := c.createFrom(ctx, body)
	if asText {
		return shown["shortUrl"], err
	}
	return shown, err
}

func (c *call) createFrom(ctx context.Context, body *fields) (object, error) {
	wanted, err := c.readCreation(ctx, body)
	if err != nil {
		return nil, err
	}
	create := func() links.Result { return c.store(ctx, wanted) }
	var result links.Result
	if wanted.findIfExists {
		result = c.Links.FindOrCreate(ctx, c.caller, wanted.Request, create)
	} else {
		result = create()
	}
	if result.Err != nil {
		return nil, result.Err
	}
	return c.showWritten(ctx, &result, !result.Reused), nil
}

func (c *call) readCreation(ctx context.Context, body *fields) (*creation, error) {
	wanted := &creation{findIfExists: body.isOn("findIfExists")}
	wanted.Fresh = true
	wanted.Domain = domainName(body.text("domain"))
	wanted.readCode(body)
	if body.values["forwardQuery"] == nil || body.values["forwardQuery"] == "" {
		body.values["forwardQuery"] = true
	}
	edit, err := c.readEdit(ctx, body)
	switch {
	case err != nil:
		return nil, err
	case edit.LongURL == nil:
		return nil, invalidf("longUrl", "is missing")
	}
	wanted.LongURL = *edit.LongURL
	wanted.Title = *cmp.Or(edit.Title, new(""))
	wanted.Tags = *cmp.Or(edit.Tags, new([]string))
	wanted.Settings = edit.Settings
	// Clients send null for what was left blank, so that gets the server's default expiry too.
	if edit.Expiry != nil && !edit.Expiry.At.IsZero() {
		wanted.Expiry = edit.Expiry
	}
	return wanted, nil
}

func (w *creation) readCode(body *fields) {
	hyphenate := strings.NewReplacer(" ", "-", "/", "-")
	slug := hyphenate.Replace(strings.TrimSpace(body.text("customSlug")))
	w.prefix = hyphenate.Replace(strings.TrimSpace(body.text("pathPrefix")))
	length := body.number("shortCodeLength")
	switch {
	case w.prefix != "" && !link.PossibleAlias(w.prefix+"a"):
		body.fail("pathPrefix", "may have only letters a-z and A-Z, digits, - and _, and be part of a code of %d", link.MaxAliasBytes)
	case slug != "":
		w.Alias = w.prefix + slug
	case length != nil || w.prefix != "":
		w.length = *cmp.Or(length, new(defaultCodeLength))
		if longest := link.MaxAliasBytes - len(w.prefix); w.length < minCodeLength || w.length > longest {
			body.fail("shortCodeLength", "must be from %d to %d", minCodeLength, longest)
		}
	}
}

// store makes the link. Ringlet's own codes have fixed lengths, so one of another length or with a prefix is a random alias.
func (c *call) store(ctx context.Context, wanted *creation) (result links.Result) {
	req := wanted.Request
	for draw := range maxDraws {
		if wanted.length > 0 {
			req.Alias = wanted.prefix + randomCode(wanted.length)
		}
		retry, err := c.idempotency(draw)
		if err != nil {
			return links.Result{Err: err}
		}
		result = c.Links.CreateOne(ctx, c.caller, req, retry)
		if req.Alias == "" || !errors.Is(result.Err, link.ErrConflict) {
			return result
		}
		if wanted.length == 0 {
			break
		}
	}
	p := newProblem(http.StatusBadRequest, "non-unique-slug", "Invalid custom slug", fmt.Sprintf("the slug %q is in use", req.Alias))
	return links.Result{Err: p.with("customSlug", req.Alias).with("domain", req.Domain)}
}

func randomCode(length int) string {
	const characters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	code := make([]byte, length)
	for i := range code {
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(characters)))) // the system's source does not fail
		code[i] = characters[n.Int64()]
	}
	return string(code)
}

// idempotency reads Ringlet's own header. A key stands for one code, so each draw of a random one has its own.
func (c *call) idempotency(draw int) (*links.Idempotency, error) {
	key := string(c.req.Request.Header.Peek("Idempotency-Key"))
	switch {
	case key == "":
		return nil, nil
	case len(key) > maxIdempotencyKey:
		return nil, invalidf("Idempotency-Key", "is longer than the limit of %d characters", maxIdempotencyKey)
	}
	request := append(c.req.QueryArgs().AppendBytes(nil), c.req.PostBody()...)
	return &links.Idempotency{Key: fmt.Sprintf("%s\n%d", key, draw), BodyHash: sha256.Sum256(request)}, nil
}
