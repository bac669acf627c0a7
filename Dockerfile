# Go cross-compiles, so this stage always runs on the builder's own platform.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY internal internal
ARG TARGETOS TARGETARCH VERSION
RUN mkdir -p /out/data && CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -o /out/scopefit \
    -ldflags "-s -w -X github.com/scopefit/scopefit/internal/cli.version=$VERSION" ./cmd/scopefit

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/scopefit /scopefit
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
# The dashboard stays on loopback until SCOPEFIT_ADMIN_ADDR says otherwise.
ENV SCOPEFIT_ADDR=0.0.0.0:8080 SCOPEFIT_DB=/data/scopefit.db
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["/scopefit", "serve", "--check"]
ENTRYPOINT ["/scopefit"]
CMD ["serve"]
