# Each target installs what it needs into .venv.

PYTHON ?= python3
BIN := .venv/bin
CWM := $(BIN)/cwm
GALLERY := outputs/gallery
DRAFTS := outputs/figures

.PHONY: demo test lint figures bench scale accuracy

demo: .venv/has-cwm
	$(CWM) run configs/motorcycle.yaml

test: .venv/has-extra-test
	$(BIN)/pytest --numprocesses auto --maxprocesses 4

lint: .venv/has-extra-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

figures: .venv/has-cwm
	rm -rf $(DRAFTS)
	$(CWM) -q run configs/motorcycle.yaml --set output.formats=gif --out $(DRAFTS)/motorcycle
	$(CWM) -q sweep --clusters 1,2,3,8 --order 0,1 --set output.formats=gif \
		--set 'output.size=[1400,900]' --out $(DRAFTS)/textbook
	mkdir -p $(GALLERY)
	cp $(DRAFTS)/motorcycle/animation.gif $(GALLERY)/motorcycle.gif
	cp $(DRAFTS)/textbook/sweep.gif $(GALLERY)/textbook.gif
	for name in branches ripple sunspots; do \
		$(CWM) -q run configs/$$name.yaml --set output.formats=png --out $(DRAFTS)/$$name && \
		cp $(DRAFTS)/$$name/fit.png $(GALLERY)/$$name.png || exit 1; \
	done
	rm -rf $(DRAFTS)

bench: .venv/has-extra-bench
	$(BIN)/python benchmarks/speed.py

scale: .venv/has-extra-bench
	$(BIN)/python benchmarks/scale.py

accuracy: .venv/has-extra-bench
	$(if $(DATA),,$(error Name the folder of benchmark data: make accuracy DATA=FOLDER))
	$(BIN)/python benchmarks/accuracy.py "$(DATA)"
	$(BIN)/python benchmarks/series.py "$(DATA)"
	$(BIN)/python benchmarks/flexcwm.py "$(DATA)"
	$(BIN)/python benchmarks/selection.py

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("cwm needs Python 3.11+")'
	$(PYTHON) -m venv .venv

.venv/has-cwm: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/has-extra-%: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@ .venv/has-cwm
