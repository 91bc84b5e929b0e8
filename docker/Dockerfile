# From the repository's root: docker build -f docker/Dockerfile -t paintwar .
# Luau is C++. This image has g++ and its static library, which the slim one lacks.
FROM rust:1-bookworm AS build
WORKDIR /source
COPY . .
# Naming the target keeps the flag away from build scripts and macros, which cannot be static.
RUN target=$(rustc --print host-tuple) \
 && RUSTFLAGS="-C target-feature=+crt-static -C strip=symbols" cargo build --release --locked --bin paintwar --target "$target" \
 && mkdir -p /out/data \
 && cp "target/$target/release/paintwar" /etc/ssl/certs/ca-certificates.crt /out/

FROM scratch
COPY --from=build /out/paintwar /paintwar
COPY --from=build /out/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV PAINTWAR_LISTEN=0.0.0.0:7878 PAINTWAR_DATA_DIR=/data
VOLUME /data
EXPOSE 7878
HEALTHCHECK --interval=10s --timeout=5s CMD ["/paintwar", "health"]
# SIGTERM would drain for longer than Docker or Kubernetes waits. Matches go on at the next start either way.
STOPSIGNAL SIGINT
ENTRYPOINT ["/paintwar"]
CMD ["serve"]
