FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /src
# The dependencies come first, so that a change to the code reuses their layer.
COPY requirements-image.lock ./
RUN python -m venv /opt/classifyd \
    && /opt/classifyd/bin/pip install --no-deps -r requirements-image.lock
COPY pyproject.toml README.md ./
COPY models models
COPY service service
RUN /opt/classifyd/bin/pip install --no-deps .

FROM python:3.11-slim-bookworm
RUN groupadd --gid 10001 classifyd \
    && useradd --uid 10001 --gid 10001 --no-log-init --create-home classifyd \
    && install -d -o 10001 -g 10001 -m 0700 /data /var/cache/classifyd
COPY --from=build /opt/classifyd /opt/classifyd
ENV PATH=/opt/classifyd/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/classifyd/numba \
    MPLCONFIGDIR=/var/cache/classifyd/matplotlib \
    CLASSIFYD_DATA_DIR=/data \
    CLASSIFYD_HOST=0.0.0.0 \
    CLASSIFYD_PORT=8000
USER 10001:10001
WORKDIR /data
# The compiled code suits the builder's processor. On another kind, the first start compiles in the background.
RUN classifyd warm-up
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=2m CMD ["classifyd", "check"]
ENTRYPOINT ["classifyd"]
CMD ["serve"]
