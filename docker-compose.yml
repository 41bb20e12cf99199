# One machine: SQLite and the stored files live in the volume.
#
#   docker compose up --build --detach --wait
#   docker compose exec classifyd cat /data/admin.key    # unless CLASSIFYD_API_KEY is set
name: classifyd

services:
  classifyd:
    build: .
    ports:
      - "127.0.0.1:${CLASSIFYD_PORT:-8000}:8000"
    environment:
      CLASSIFYD_API_KEY: ${CLASSIFYD_API_KEY:-}
    volumes:
      - data:/data
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
