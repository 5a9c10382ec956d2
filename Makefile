# Each target sets up what it needs in .venv.
PYTHON ?= python3
BIN := .venv/bin
APT := $(if $(filter 0,$(shell id -u)),,sudo) apt-get
FONTS = $(shell grep -oE '"[a-z0-9-]+"' training/glyphwire_training/rendering/font_packages.toml | tr -d '"' | sort -u)

.PHONY: demo test lint fonts peers wheel

demo: .venv/base
	$(BIN)/glyphwire demo

test: .venv/dev
	$(BIN)/python -m pytest -q -rs -n 2

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# The Debian packages that training renders from.
fonts:
	$(APT) update -qq
	$(APT) install -y -qq --no-install-recommends $(FONTS)

# The engines that `glyphwire bench` compares with.
peers: .venv/base
	$(APT) install -y -qq --no-install-recommends tesseract-ocr-eng
	$(BIN)/pip install -q -e ".[bench]"

wheel: .venv/base
	$(BIN)/pip wheel -q --no-deps -w dist .

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
