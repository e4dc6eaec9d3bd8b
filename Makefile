PYTHON ?= python3
BIN := .venv/bin
CIPAI ?= 鹧鸪天
TITLE ?= 雪夜访友

.PHONY: run test lint studio constraints

run: .venv/.runtime
	@$(BIN)/poet-evolve run --cipai "$$CIPAI" --title "$$TITLE" $(if $(MODEL),--model "$$MODEL") $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright
	$(BIN)/lint-imports --no-cache

studio: .venv/.dev
	$(BIN)/langgraph dev $(ARGS)

constraints: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet pyproject.toml --extra dev --universal --python-version 3.11 --upgrade \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt

export CIPAI TITLE MODEL

$(BIN)/uv:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("poet-evolve needs Python 3.11 or later: make PYTHON=python3.12 …")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv

INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint constraints.txt --editable

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/uv
	$(INSTALL) '.[dev]'
	@touch $@ .venv/.runtime
