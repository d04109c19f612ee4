FROM rust:1-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends protobuf-compiler libprotobuf-dev npm
ENV RUSTUP_TOOLCHAIN=nightly-2026-05-20
RUN rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package echo-loop

FROM debian:bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates \
    && rm -r /var/lib/apt/lists/* \
    && useradd --create-home echo
COPY --from=build /source/target/release/echo-loop /usr/local/bin/
USER echo
# Memory, its key and the embedding model all live under the home folder.
VOLUME /home/echo
EXPOSE 8765
ENTRYPOINT ["echo-loop"]
CMD ["run", "--listen", "0.0.0.0:8765"]
