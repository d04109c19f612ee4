FROM rust:1-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends protobuf-compiler libprotobuf-dev npm
WORKDIR /source
COPY rust-toolchain.toml .
RUN rustup toolchain install
COPY . .
RUN cargo build --locked --release --package echo-loop

FROM debian:bookworm-slim
# Java runs ViaProxy, through which the bot reaches servers of other versions.
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates openjdk-17-jre-headless \
    && rm -r /var/lib/apt/lists/* \
    && useradd --create-home echo \
    && install -d -m 700 -o echo -g echo /keys
COPY --from=build /source/target/release/echo-loop /usr/local/bin/
COPY packaging/docker-entrypoint /usr/local/bin/
USER echo
# Memory and the embedding model live under the home folder. The key needs a volume of its own, so that a copy of the
# data does not hold it. That one is not declared here, since an unnamed volume is easily lost.
ENV ECHO_LOOP_KEY_DIR=/keys
# The container's output is kept as a log, where the link that signs in to the dashboard does not belong.
ENV ECHO_LOOP_HIDE_LINK=1
VOLUME /home/echo
EXPOSE 8765
ENTRYPOINT ["docker-entrypoint"]
CMD ["run", "--listen", "0.0.0.0:8765"]
