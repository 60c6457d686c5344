PYTHON ?= python3
BIN := .venv/bin
TYPES := $(BIN)/python -m tests.support.openapi | npx openapi-typescript --output static/platform/openapi.d.ts \
	--root-types --root-types-no-schema-prefix --default-non-nullable=false --empty-objects-unknown
PROGRAMS := chromium-headless-shell fonts-dejavu-core nginx-light openssl pgbouncer postgresql redis-server

# The tests start many processes, each of which would otherwise compile every module anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test encoder lint types lock lowest programs

demo: .venv/.product .venv/.kernels
	@$(BIN)/treegloss demo $(ARGS)

test: .venv/.tools .venv/.kernels node_modules/.package-lock.json programs
	@$(BIN)/python -c 'from treegloss import glosser, parser; parser.warm_up(); glosser.warm_up()'
	$(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(if $(SLOW),,-m "not slow") $(ARGS)

# The default encoder, downloaded (1.1 GB) and converted. Without it, its test skips. Each try goes on where the last stopped.
encoder: .venv/.tools
	@for pause in 0 5 20; do sleep $$pause; \
		$(BIN)/python -c 'import sys; sys.tracebacklimit = 0; from treegloss.parser import encoder; encoder.prepare(encoder.DEFAULT_ENCODER)' && exit; \
	done; echo "The standard encoder could not be fetched in three tries." >&2; false

lint: .venv/.tools node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(TYPES) --check || { echo "Run: make types"; false; }
	node_modules/@typescript/native/bin/tsc --checkJs

# The browser's types of the API. openapi-typescript needs TypeScript 5, so the checker is installed under an alias.
types: .venv/.tools node_modules/.package-lock.json
	$(TYPES)

lock: .venv/.tools
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--output-file requirements.lock pyproject.toml $(ARGS)

# The tests, with the oldest release of each dependency that pyproject.toml admits.
lowest: .venv/.tools node_modules/.package-lock.json programs
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --editable ".[dev]"
	NUMBA_CACHE_DIR=$(CURDIR)/.venv/lowest/kernels .venv/lowest/bin/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder $(ARGS)

# As root on Debian, all that the tests run. Elsewhere a browser alone: the tests of the others then skip.
programs: .venv/.tools
	@if [ "$$(id -u)" = 0 ] && grep -qsx ID=debian /etc/os-release; then \
		[ "$$(dpkg-query -Wf '$${db:Status-Status} ' $(PROGRAMS) 2>&1 | xargs)" = "$(PROGRAMS:%=installed)" ] || \
		{ apt-get update -qq && DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends $(PROGRAMS) >/dev/null; }; \
	else command -v chromium-headless-shell >/dev/null || command -v chromium >/dev/null || $(BIN)/playwright install chromium; fi

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.tools: pyproject.toml requirements.lock | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock --editable ".[dev]"
	@touch $@ .venv/.product

# Numba does not notice when a kernel that another one calls has changed.
.venv/.kernels: $(shell grep -rl --include='*.py' -e '^@.*kernel' -e '^@.*helper' app) | $(BIN)/pip
	@find app -name '*.nb[ic]' -delete
	@touch $@

node_modules/.package-lock.json: package-lock.json
	npm ci --no-audit --no-fund
