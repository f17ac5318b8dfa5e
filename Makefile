PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
SQL := sql dbt_project/models

.PHONY: demo test lint test-services bench docs constraints

demo: .venv/installed
	$(BIN)/beltwise demo demo

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/sqlfluff lint --processes 2 $(SQL)

# The real scheduler, Postgres, Redis, two Celery workers, and the installed wheel.
test-services: .venv/installed-dev
	.ci/install-tools services
	$(BIN)/pytest -m services

bench: .venv/installed-dev
	.ci/install-tools bench
	$(BIN)/python -m benchmarks --write $(TOPICS)

# The pages that are generated: docs/settings.md and docs/tables.md.
docs: .venv/installed-dev
	$(BIN)/python -m docs.generate

constraints: .venv/installed-dev
	$(BIN)/python -m pip list --format freeze --exclude beltwise --exclude pip > constraints.txt

# Secrets for docker-compose.yml, made once.
.env:
	umask 077 && $(PYTHON) -c 'import secrets; \
	[print(f"{name}={secrets.token_hex(32)}") for name in \
	("POSTGRES_PASSWORD", "REDIS_PASSWORD", "AIRFLOW_JWT_SECRET", "AIRFLOW_API_SECRET")]' > $@
	echo "BELTWISE_UID=$$(id -u | sed 's/^0$$/1000/')" >> $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed
