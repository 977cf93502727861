ENVIRONMENT ?= environment.yml
BIN := .conda/bin
# Without any of the three, a private micromamba is fetched.
CONDA ?= $(firstword $(foreach tool,micromamba mamba conda,$(shell command -v $(tool))) .micromamba/bin/micromamba)
# The plain install is tested on the newest Python that ONNX Runtime is built for.
PLAIN_PYTHON ?= python$(shell cat .python-version)
# Each process holds PyTorch and its own models, so there are no more than four.
PYTEST_OPTIONS ?= --numprocesses auto --maxprocesses 4 --dist worksteal
MARKERS ?= not slow
WITH_PROGRAMS := PATH="$$PATH:$(CURDIR)/$(BIN)"
# pip compiles nothing here, so Python must keep what it compiles: tests start it a hundred times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: env programs demo test wheel test-wheel lint

env: .conda/.installed

demo: env
	$(BIN)/text-det2 synth --output output/demo/samples --count 8 --seed 1 --overwrite
	$(BIN)/text-det2 detect output/demo/samples/images --output output/demo --draw > /dev/null
	@echo "The drawings are in output/demo/drawings"

test: lint programs
	$(WITH_PROGRAMS) OMP_NUM_THREADS=1 $(BIN)/python -m pytest $(PYTEST_OPTIONS) -m "$(MARKERS)"

wheel:
	rm -rf .plain build
	$(PLAIN_PYTHON) -m venv .plain
	.plain/bin/python -m pip wheel --quiet --no-deps --wheel-dir .plain/wheel .
	.plain/bin/python -m pip install --quiet --no-compile "$$(echo .plain/wheel/*.whl)[test]"

# PYTHONSAFEPATH keeps the checkout off the path, so that the tests import the installed wheel.
test-wheel: wheel
	$(WITH_PROGRAMS) PYTHONSAFEPATH=1 .plain/bin/python -m pytest $(PYTEST_OPTIONS)

# Without these, the tests that need them would be skipped.
programs: env
	$(WITH_PROGRAMS) sh -c 'command -v tesseract && command -v pdftotext' || \
		$(CONDA) install --yes --quiet --prefix "$(CURDIR)/.conda" --channel conda-forge tesseract poppler

lint: env
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.conda/.installed: pyproject.toml | .conda/.created
	$(BIN)/python -m pip install --quiet --no-compile --editable '.[read,train,dev]'
	touch $@

.conda/.created: | $(filter .micromamba/%,$(CONDA))
	rm -rf .conda
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/.conda" --file $(ENVIRONMENT)
	touch $@

.micromamba/bin/micromamba:
	python3 -m venv .micromamba/installer
	.micromamba/installer/bin/pip install --quiet py-rattler
	.micromamba/installer/bin/python tools/get_micromamba.py .micromamba
