# From the repository's root: docker build --file deploy/Dockerfile --tag wildprint .
FROM python:3.11-bookworm AS build
COPY . /source
RUN python -m venv /opt/wildprint && /opt/wildprint/bin/pip install --no-cache-dir "/source[s3,nats,dask]"

FROM python:3.11-slim-bookworm
RUN useradd --uid 1000 --create-home wildprint && install -d -o wildprint /project /inbox /cache
COPY --from=build /opt/wildprint /opt/wildprint
# The model is fetched into the cache on first use.
ENV PATH=/opt/wildprint/bin:$PATH XDG_CACHE_HOME=/cache OPENBLAS_NUM_THREADS=1
USER wildprint
ENTRYPOINT ["wildprint"]
CMD ["--help"]
