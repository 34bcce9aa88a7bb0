FROM python:3.12-slim

# Git is for `--rev`. The database and the broker are services of their own.
RUN apt-get update && apt-get install -y --no-install-recommends git && rm -rf /var/lib/apt/lists/*
COPY requirements.txt /tmp/proofdesk/
RUN pip install --no-cache-dir -r /tmp/proofdesk/requirements.txt
COPY . /tmp/proofdesk
RUN pip install --no-cache-dir --no-deps /tmp/proofdesk && rm -rf /tmp/proofdesk

RUN useradd --system --create-home proofdesk && install -d -o proofdesk -m 700 /files
USER proofdesk
WORKDIR /home/proofdesk
ENV PROOFDESK_FILES=/files
VOLUME /files
EXPOSE 8000

ENTRYPOINT ["proofdesk"]
CMD ["web", "--host", "0.0.0.0"]
