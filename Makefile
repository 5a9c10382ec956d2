# Each target sets up what it needs in .venv.
VERSION := $(shell cat .python-version)
PYTHON ?= python$(VERSION)
NO_PYTHON := Install Python $(VERSION) with its venv module, or name a Python from 3.11 to $(VERSION) as in `make PYTHON=python3.12`
BIN := .venv/bin
APT := $(if $(filter 0,$(shell id -u)),,sudo) apt-get
FONTS = $(shell grep -oE '"[a-z0-9-]+"' training/glyphwire_training/rendering/font_packages.toml | tr -d '"' | sort -u)

.PHONY: demo test test-oldest lint fonts peers wheel

demo: .venv/base
	$(BIN)/glyphwire demo

test: .venv/dev
	$(BIN)/python -m pytest -q -rs -n 2

# As on Raspberry Pi OS Bookworm: Python 3.11, and the lowest release of each library that pyproject.toml allows.
test-oldest: .venv/dev
	$(BIN)/uv venv -q --clear --python 3.11 .venv/oldest
	$(BIN)/uv pip install -q --python .venv/oldest --resolution lowest-direct --only-binary numpy,pillow,opencv-python-headless -e ".[test]"
	.venv/oldest/bin/python -m pytest -q -n 2 tests/device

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

.venv/base: pyproject.toml .python-version
	$(if $(shell $(PYTHON) -c 'import ensurepip; print(1)' 2>/dev/null),,$(error $(NO_PYTHON)))
	$(PYTHON) -m venv $(if $(findstring $(shell $(PYTHON) -V),$(shell $(BIN)/python -V 2>/dev/null)),,--clear) .venv
	$(BIN)/pip install -q -e .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install -q -e ".[dev]"
	touch $@
