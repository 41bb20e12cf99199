# API replicas and workers on PostgreSQL and S3 storage. The replicas answer on ports 8000 and 8001.
# There are no default secrets. Make them once, and keep the file:
#
#   (umask 077; for name in CLASSIFYD_API_KEY POSTGRES_PASSWORD S3_SECRET_KEY; do
#       echo "$name=$(openssl rand -hex 32)"; done >> .env)
#   docker compose -f docker-compose.cluster.yml up --build --detach --wait
name: classifyd-cluster

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: classifyd
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?set it in .env}

x-classifyd: &classifyd
  build: .
  environment:
    <<: *s3-keys
    CLASSIFYD_API_KEY: ${CLASSIFYD_API_KEY:?set it in .env}
    CLASSIFYD_DATABASE_URL: postgresql://classifyd@postgres:5432/classifyd
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    CLASSIFYD_STORAGE_URL: s3://classifyd
    AWS_ENDPOINT_URL: http://storage:8333
    AWS_REGION: us-east-1
  depends_on:
    postgres: {condition: service_healthy}
    storage: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 1m  # a graceful stop takes up to 50 s, and stores the last logged predictions
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  api:
    <<: *classifyd
    command: [serve, --no-worker]
    ports:
      - "127.0.0.1:8000-8001:8000"  # one port for each replica
    volumes:
      - journals:/data  # logged predictions wait here while the database or the storage is down
    deploy:
      replicas: 2

  worker:
    <<: *classifyd
    command: [worker]
    healthcheck:
      test: [CMD, classifyd, check, --worker]  # the image's own check asks over HTTP
      interval: 10s
      timeout: 15s
      start_period: 2m
    deploy:
      replicas: 2

  postgres:
    image: postgres:15-bookworm
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: classifyd
      POSTGRES_DB: classifyd
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=classifyd]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  # Of SeaweedFS's ports, only S3's asks for keys, and it cannot be opened without one that accepts new keys
  # from anyone. So SeaweedFS has no network, and `storage` passes S3 calls to its socket.
  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    network_mode: none
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.peers=none
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.localSocket=/tmp/s3.sock
      - -s3.port.iceberg=0
    environment: *s3-keys  # an administrator, whose first write creates the bucket
    volumes:
      - storage:/data
      - sockets:/tmp
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

  storage:
    image: nginx:1.28-alpine
    configs:
      - {source: gateway, target: /etc/nginx/nginx.conf}
    volumes:
      - sockets:/sockets:ro
    depends_on:
      seaweedfs: {condition: service_healthy}
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 5s
      start_period: 1m
    restart: unless-stopped

configs:
  gateway:
    content: |
      user root;  # the socket belongs to SeaweedFS's user
      events {}
      http {
        access_log off;
        server {
          listen 8333;
          client_max_body_size 0;
          location / {
            proxy_pass http://unix:/sockets/s3.sock;
            proxy_http_version 1.1;
            proxy_set_header Host $$http_host;  # it is part of a call's signature
            proxy_request_buffering off;
            proxy_buffering off;
          }
        }
      }

volumes:
  database:
  journals:
  sockets:
  storage:
