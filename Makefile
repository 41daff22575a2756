PYTHON ?= python3
BIN := .venv/bin
FOLDERS := api boards cli golden hdl host sim
# Appended, so that tools already installed come first.
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: demo test lint clean

demo: .venv/installed
	$(BIN)/pulsear demo

test: .venv/installed-test
	$(BIN)/python -m pulsear.sim.verilator .tools
	$(BIN)/pytest -n auto --dist worksteal

# mypy wants the folders where their import names say they are.
lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	mkdir -p build/src/pulsear
	for folder in $(FOLDERS); do ln -sfn ../../../$$folder build/src/pulsear/$$folder; done
	cd build/src && ../../$(BIN)/mypy --config-file ../../pyproject.toml -p pulsear

clean:
	rm -rf .venv .tools build

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/installed-test: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet -c constraints.txt -e '.[test,train,cluster]'
	touch $@ .venv/installed
