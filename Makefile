PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint browser

demo: .venv/.product .venv/.kernels
	@$(BIN)/treegloss demo $(ARGS)

test: .venv/.tools .venv/.kernels node_modules/.package-lock.json browser
	@$(BIN)/python -c 'from treegloss import glosser, parser; parser.warm_up(); glosser.warm_up()'
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: .venv/.tools node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx tsc --checkJs

browser: .venv/.tools
	@if command -v chromium >/dev/null; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null && grep -qx ID=debian /etc/os-release; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; \
	else $(BIN)/playwright install chromium; fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	@touch $@ .venv/.product

# Numba does not notice when a kernel that another one calls has changed.
.venv/.kernels: $(shell grep -rl --include='*.py' -e '^@.*kernel' -e '^@.*helper' app) | $(BIN)/pip
	@find app -name '*.nb[ic]' -delete
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
