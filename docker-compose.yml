# Beltwise on a server. `make .env` makes the secrets; docs/operations.md has the rest.
name: beltwise

x-beltwise: &beltwise
  build: .
  image: beltwise
  pull_policy: build
  user: "${BELTWISE_UID:-1000}:0"
  init: true
  restart: unless-stopped
  volumes:
    - type: bind
      source: ${BELTWISE_SITE_FOLDER:-./site}
      target: /site
      bind: { create_host_path: false }
  logging: &logging
    driver: local
  environment: &common-environment
    USER: beltwise
    BELTWISE_SITE: /site

x-airflow: &airflow
  <<: *beltwise
  environment:
    <<: *common-environment
    BELTWISE_NOTIFY_URLS: ${BELTWISE_NOTIFY_URLS:-}
    AIRFLOW_HOME: /site/state/airflow
    AIRFLOW__API__BASE_URL: http://127.0.0.1:8080
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_API_SECRET:?run make .env}
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run make .env}
    AIRFLOW__CELERY__BROKER_URL: redis://:${REDIS_PASSWORD:?run make .env}@redis:6379/0
    AIRFLOW__CELERY__WORKER_CONCURRENCY: ${BELTWISE_WORKER_TASKS:-2}
    AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION: "false"
    AIRFLOW__CORE__DAGS_FOLDER: /opt/beltwise/dags
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow:8080/execution/
    AIRFLOW__CORE__EXECUTOR: ${BELTWISE_EXECUTOR:-LocalExecutor}
    AIRFLOW__CORE__HOSTNAME_CALLABLE: socket.gethostname
    AIRFLOW__CORE__LOAD_EXAMPLES: "false"
    AIRFLOW__CORE__PARALLELISM: ${BELTWISE_PARALLEL_TASKS:-2}
    AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL: "300"
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: >-
      postgresql+psycopg2://airflow:${POSTGRES_PASSWORD:?run make .env}@postgres:5432/airflow
    # How soon the task of a worker that died is tried again.
    AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT: "60"
  depends_on:
    set-up: { condition: service_completed_successfully }

x-health: &health
  interval: 30s
  timeout: 30s
  retries: 5
  start_period: 2m

services:
  postgres:
    image: postgres:15
    user: postgres
    restart: unless-stopped
    logging: *logging
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, airflow]

  set-up:
    <<: *airflow
    restart: "no"
    command: [python, -m, beltwise.services.airflow, /site]
    depends_on:
      postgres: { condition: service_healthy }

  airflow:
    <<: *airflow
    command: [airflow, api-server, --host, 0.0.0.0, --port, "8080"]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *health
      test:
        - CMD
        - python
        - -c
        - &fetch import sys, urllib.request; urllib.request.urlopen(sys.argv[1])
        - http://127.0.0.1:8080/api/v2/monitor/health

  scheduler:
    <<: *airflow
    command: [airflow, scheduler, --skip-serve-logs]
    depends_on:
      airflow: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, SchedulerJob]

  dag-processor:
    <<: *airflow
    command: [airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, airflow, jobs, check, --job-type, DagProcessorJob]

  mlflow:
    <<: *beltwise
    command: [python, -m, beltwise.services.mlflow_ui, /site, 0.0.0.0, "5000"]
    ports: ["127.0.0.1:5000:5000"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:5000/health"]

  report:
    <<: *beltwise
    command: [python, -m, http.server, --bind, 0.0.0.0, --directory, /site/reports, "8000"]
    ports: ["127.0.0.1:8000:8000"]
    depends_on:
      set-up: { condition: service_completed_successfully }
    healthcheck:
      <<: *health
      test: [CMD, python, -c, *fetch, "http://127.0.0.1:8000/"]

  redis:
    profiles: [celery]
    image: redis:7
    user: redis
    restart: unless-stopped
    logging: *logging
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make .env}
    command:
      - redis-server
      - --bind
      - 0.0.0.0
      - --port
      - "6379"
      - --requirepass
      - ${REDIS_PASSWORD:?run make .env}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep PONG]

  worker:
    <<: *airflow
    profiles: [celery]
    command: [airflow, celery, worker, --skip-serve-logs]
    deploy: { replicas: 2 }
    depends_on:
      airflow: { condition: service_healthy }
      redis: { condition: service_healthy }
    healthcheck:
      <<: *health
      test:
        - CMD-SHELL
        - >-
          celery --app airflow.providers.celery.executors.celery_executor.app
          inspect ping --destination "celery@$$HOSTNAME"

volumes:
  postgres:
