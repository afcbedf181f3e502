# A watch on a folder and a NATS subject, and a Dask cluster for large runs. See docs/guides/continuous.md.
name: wildprint

x-wildprint: &wildprint
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  volumes:
    - ${PROJECT:?name the project folder}:${PROJECT}
    - ${INBOX:?name the folder that pictures arrive in}:${INBOX}:ro
    - ${ARCHIVE:?name the folder of files that messages and runs take in}:${ARCHIVE}:ro
    - cache:/cache

services:
  nats:
    image: nats:2.10-alpine
    command: [--jetstream, --store_dir, /data, --auth, "${NATS_TOKEN:?choose a token for NATS}"]
    restart: unless-stopped
    ports: ["127.0.0.1:4222:4222"]
    volumes: [messages:/data]

  watch:
    <<: *wildprint
    command:
      - watch
      - ${PROJECT}
      - ${INBOX}
      - nats://${NATS_TOKEN}@nats:4222/wildprint.files
      - --allow=${ARCHIVE}
      - --metrics-host=0.0.0.0 # of the container; the port is published on loopback only
      - --metrics-port=9464
    depends_on: [nats]
    ports: ["127.0.0.1:9464:9464"]
    stop_grace_period: 2m
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:9464/health')"]
      interval: 1m
      start_period: 5m

  # Whoever reaches Dask can run code on it, so it has a network of its own and publishes no port.
  scheduler:
    <<: *wildprint
    profiles: [cluster]
    entrypoint: [dask, scheduler, --no-dashboard]
    networks: [cluster]

  worker:
    <<: *wildprint
    profiles: [cluster]
    entrypoint: [dask, worker, "tcp://scheduler:8786", --nthreads, "1", --no-dashboard]
    depends_on: [scheduler]
    networks: [cluster]

  run:
    <<: *wildprint
    profiles: [run]
    restart: "no"
    command: [run, "${PROJECT}", "${ARCHIVE}", --, --runner=DaskRunner, "--dask_client_address=tcp://scheduler:8786"]
    networks: [cluster]

networks:
  cluster:

volumes:
  cache:
  messages:
