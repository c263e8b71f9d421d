# Each target makes its own environment in .venv. Choose the interpreter with PYTHON=python3.13.
# Otherwise it is python3, or Debian's build of that version, which is faster than pyenv's.
VERSION := -c 'import ensurepip, sys; print(sys.implementation.cache_tag)' 2>/dev/null
PYTHON ?= $(shell [ -f /etc/debian_version ] && debian=$$(/usr/bin/python3 $(VERSION)) \
	&& [ "$$debian" = "$$(python3 $(VERSION))" ] && echo /usr/bin/python3 || echo python3)
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
APT := DEBIAN_FRONTEND=noninteractive apt-get install -y -qq

.PHONY: demo run site test suite lint bench browser compiled

demo: $(VENV)/.product
	@$(BIN)/dicewright lab compare fates-edge peoples-die --pools 2..8 --measure hit,sb,clean

run: $(VENV)/.product
	$(BIN)/dicewright serve

site: $(VENV)/.product
	$(INSTALL) -e ".[site]"
	$(BIN)/dicewright site dist/site --serve

# Lint runs beside the tests, since alone it would leave all cores but one idle.
test:
	@$(MAKE) --no-print-directory -j 3 lint suite

# The page tests are few but long. Left to the end, they would keep one worker busy alone.
suite: browser compiled
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

lint: $(VENV)/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tools.scripts

# As pip does for an installed package. Where Python may not write bytecode, each process that a
# test or a benchmark starts would otherwise compile the source again.
compiled: $(VENV)/.tools
	@$(BIN)/python -m compileall -q src bench

bench: compiled
	$(BIN)/python -m bench.odds
	$(BIN)/python -m bench.refusals
	$(BIN)/python -m bench.procedures
	$(BIN)/python -m bench.lab
	$(BIN)/python -m bench.table
	$(BIN)/python -m bench.startup
	$(BIN)/python -m bench.server
	$(BIN)/python -m bench.site

# The page tests drive Chromium. Where it cannot be installed they are skipped, and say so.
browser:
	@[ -n "$$DICEWRIGHT_CHROMIUM" ] || command -v chromium-headless-shell >/dev/null \
	|| command -v chromium >/dev/null \
	|| command -v chromium-browser >/dev/null || command -v google-chrome >/dev/null \
	|| ! command -v apt-get >/dev/null || [ "$$(id -u)" != 0 ] \
	|| { apt-get update -qq && { $(APT) chromium-headless-shell || $(APT) chromium; } >/dev/null; }

$(VENV)/.product: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) -e .
	@touch $@

$(VENV)/.tools: $(VENV)/.product
	$(INSTALL) -e ".[dev]"
	@touch $@
