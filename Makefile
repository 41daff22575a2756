PYTHON ?= python3
BIN := .venv/bin
FOLDERS := api boards cli golden hdl host sim
# Appended, so that tools already installed come first.
export PATH := $(PATH):$(CURDIR)/.tools/bin

.PHONY: demo test lint wheel clean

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

# The last commit, as a wheel from its git URL, installed and run away from the checkout.
wheel: .venv/installed
	rm -rf build/wheel
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir build/wheel git+file://$(CURDIR)
	$(BIN)/pip install --quiet --no-deps --target build/wheel/site build/wheel/*.whl
	cd build/wheel && export PYTHONPATH=$$PWD/site PULSEAR_CACHE=$(CURDIR)/build/cache && \
	  $(CURDIR)/$(BIN)/python -c "import pulsear.api as a; assert '/site/' in a.__file__" && \
	  site/bin/pulsear demo --out . --seconds-verified 0.5 && \
	  site/bin/pulsear detect demo.wav --model paper && \
	  site/bin/pulsear build --board icebreaker --model paper --out .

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
