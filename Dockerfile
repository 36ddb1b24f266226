# `make image` fills the context: a static manager for each platform, with time zones and CA roots compiled in.
# Nothing runs during the build, so any machine can build the image of any platform.
FROM scratch
ARG TARGETARCH
LABEL org.opencontainers.image.title="Tenure" \
      org.opencontainers.image.description="A Kubernetes operator for the whole life of a cluster's objects" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --chmod=0555 linux/${TARGETARCH}/manager /manager
USER 65532:65532
ENTRYPOINT ["/manager"]
