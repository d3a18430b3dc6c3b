# From the repository's root: docker build -f deploy/Dockerfile -t heldout .
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/heldout \
    && /opt/heldout/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends libseccomp2 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home --uid 999 heldout \
    && install -d -o heldout -m 700 /data
COPY --from=build /opt/heldout /opt/heldout
ENV PATH=/opt/heldout/bin:$PATH HELDOUT_DATA=/data HELDOUT_HOST=0.0.0.0
USER heldout
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["heldout"]
CMD ["serve"]
