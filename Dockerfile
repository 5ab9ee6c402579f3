# Untried: see docs/operations.md. Two dependencies have no wheel for Alpine.
FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt '/src[investigator]' && rm -rf /src \
    && useradd --system tracker && install -d -m 0700 -o tracker /data
USER tracker
ENV DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["hypothesis-tracker"]
CMD ["serve", "--host", "0.0.0.0"]
