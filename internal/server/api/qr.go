package api

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"ringlet/internal/server/qr"
	"ringlet/internal/service/access"
)

const (
	pngType = "image/png"
	svgType = "image/svg+xml"
)

type qrInput struct {
	LinkPath
	Format string `query:"format" enum:"png,svg" default:"png"`
	Size   int    `query:"size" default:"512" minimum:"64" maximum:"2048" doc:"Width and height in pixels, with the margin."`
}

type qrOutput struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func (a *API) registerQR() {
	readOrWrite := a.operations("Links", access.Read|access.Write)
	op := readOrWrite("getLinkQR", "GET /api/v1/links/{code}/qr", "Get a link's short URL as a QR code", 404, 410, 422)
	op.Responses["200"] = &huma.Response{Description: "The picture", Content: map[string]*huma.MediaType{
		pngType: {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
		svgType: {Schema: &huma.Schema{Type: huma.TypeString}},
	}}
	handleRaw(a, withRows(op, always(maxBatchLinks)), a.drawQR) // a large picture costs as much as a long list
}

func (a *API) drawQR(ctx context.Context, caller *access.Principal, in *qrInput) (*qrOutput, error) {
	shortURL, err := a.cfg.Links.ShortURL(ctx, caller, in.name())
	if err != nil {
		return nil, err
	}
	code, err := qr.Encode(shortURL)
	if err != nil {
		return nil, newProblem(http.StatusUnprocessableEntity, err.Error())
	}
	if in.Format == "svg" {
		return &qrOutput{svgType, code.SVG(in.Size)}, nil
	}
	picture, err := code.PNG(ctx, in.Size)
	if err != nil {
		return nil, newProblem(http.StatusUnprocessableEntity, "size: "+err.Error())
	}
	return &qrOutput{pngType, picture}, nil
}
