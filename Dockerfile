# `make image` builds the same image without Docker.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=dev
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X ringlet/internal/cli.version=$VERSION" -o /out/ringlet ./cmd/ringlet \
 && mkdir /out/data /out/backups /out/config /out/tmp

FROM scratch
COPY --from=build /out/ringlet /bin/ringlet
COPY --from=build --chown=65532:65532 /out/data /data
COPY --from=build --chown=65532:65532 /out/backups /backups
# The first admin key is saved here, so that a copy of the data volume does not hold it.
COPY --from=build --chown=65532:65532 /out/config /config
COPY --from=build --chown=65532:65532 /out/tmp /tmp
USER 65532:65532
ENV PATH=/bin HOME=/data XDG_CONFIG_HOME=/config RINGLET_DATA_DIR=/data/store RINGLET_LISTEN=:8080
EXPOSE 8080
ENTRYPOINT ["/bin/ringlet"]
CMD ["serve"]
