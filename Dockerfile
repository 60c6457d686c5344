FROM python:3.11-slim

COPY pyproject.toml README.md /src/
COPY app /src/app
COPY templates /src/templates
COPY static /src/static
COPY migrations /src/migrations
RUN pip install --no-cache-dir /src \
    && rm -r /src \
    && useradd --create-home --uid 1000 treegloss \
    && install -d -o treegloss -m 700 /data

USER treegloss
# Kernels are compiled for the processor that runs them, so at the first start and not in the image.
ENV TREEGLOSS_DATA=/data TREEGLOSS_HOST=0.0.0.0 HF_HOME=/data/cache/models
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=5m --timeout=10s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
CMD ["treegloss", "serve"]
