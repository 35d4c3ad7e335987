PYTHON ?= python3
VENV ?= .venv
BIN := $(CURDIR)/$(VENV)/bin
READY := $(VENV)/ready
export PATH := $(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: demo test oldest hooks lint bench e2e vsix tools lock

demo: ## Install into .tools/demo, and run the whole loop between two clones
	$(PYTHON) -m venv .tools/demo
	.tools/demo/bin/pip install --quiet .
	PATH="$(CURDIR)/.tools/demo/bin:$$PATH" sh scripts/demo.sh

test: $(READY) ## Run the tests; those that need `make tools` are skipped without it
	$(BIN)/pytest -q -rsf -n auto $(ARGS)

# Between them, these use every dependency.
OLDEST_TESTS = tests/test_dependencies.py tests/shell/test_parse.py \
	tests/clients/test_settings_file.py \
	tests/cli/test_cli.py::test_piped_output_is_plain_and_loads_no_rich_unless_colour_is_always \
	tests/mcp/test_mcp.py::test_a_record_written_over_stdio_reaches_a_second_clone \
	tests/recall/test_semantic.py::test_the_graph_computes_what_an_exported_model_does

oldest: .tools/uv/bin/uv ## Test with each dependency at its lower bound
	$< venv --quiet --clear --python $(PYTHON) .tools/oldest
	$< pip install --quiet --python .tools/oldest --resolution lowest-direct \
		-e '.[lsp,mcp,semantic,trackers]' $$(grep '^pytest==' requirements.lock)
	.tools/oldest/bin/pytest -q --no-skips $(OLDEST_TESTS)

.tools/uv/bin/uv:
	$(PYTHON) -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv

hooks: $(READY) ## Put this checkout's own commits through the hooks
	$(BIN)/git-agent hooks install

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(READY) ## Time agentgit beside its baselines; ARGS=--help lists the choices
	PYTHONPATH=scripts $(BIN)/python -m bench $(ARGS)

e2e: $(READY) ## Drive the real coding clients against a scripted model
	cd scripts && $(BIN)/python -m e2e $(ARGS)

vsix: ## Pack the VS Code extension as dist/agentgit.vsix; needs Node.js
	mkdir -p dist
	cd editors/vscode && npm ci --ignore-scripts --no-audit --no-fund && npm run package

tools: $(READY) ## Install the other programs that some tests use
	for script in scripts/tools/*.sh; do sh "$$script" || exit; done

lock: ## Pin every dependency anew; needs uv
	uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
		--all-extras --group dev -o requirements.lock pyproject.toml

$(READY): pyproject.toml requirements.lock
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet -r requirements.lock -e .
	touch $@
