FROM python:3.11-slim-bookworm

WORKDIR /opt/beltwise
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt ".[server]" \
    && useradd --uid 1000 --gid 0 --create-home beltwise \
    # Group 0 may write here, so that compose can run as whoever owns the site's folder.
    && chmod 770 /home/beltwise

ENV HOME=/home/beltwise
USER beltwise
WORKDIR /home/beltwise
CMD ["beltwise", "--help"]
