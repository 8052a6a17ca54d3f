.PHONY: demo arena test lint game figures mod fuzz stress stress-short rock check-rocks hosts cross

BASELINE = $(if $(DST_SCRIPTS),$(DST_SCRIPTS)/class.lua,lua_tests/model/class.lua)

demo:
	@scripts/setup.sh demo
	@bash -c 'source scripts/common.sh && build_library lua51'
	@LUA_CPATH='build/lua51/?.so' lua5.1 examples/demo.lua '$(BASELINE)'

arena:
	@scripts/setup.sh demo
	@scripts/arena.sh

test:
	scripts/setup.sh test
	cargo test --quiet --locked
	scripts/odd_hosts.sh
	LUAS='$(or $(LUAS),5.1 5.2 5.3 5.4.0 5.4 5.4.9 5.5 luajit openresty)' scripts/specs.sh
	scripts/other_vms.sh
	scripts/tolua.sh
	scripts/arena.sh | diff lua_tests/arena.txt -
	scripts/fuzz.sh 60000

lint:
	scripts/setup.sh lint
	scripts/lint.sh

game:
	@scripts/setup.sh demo
	@benches/game/compare.sh

figures:
	benches/figures.sh

mod:
	@scripts/setup.sh demo
	mkdir -p build/mods/fastclass
	lua5.1 scripts/bundle.lua >build/fastclass.lua
	cp build/fastclass.lua src/mod/*.lua LICENSE build/mods/fastclass/

fuzz:
	scripts/setup.sh test
	scripts/fuzz.sh $(or $(OPERATIONS),10000000) $(SEED)

stress:
	scripts/stress.sh
	scripts/mutants.sh

stress-short:
	scripts/stress.sh short
	scripts/mutants.sh

rock hosts cross:
	scripts/$@.sh

check-rocks:
	scripts/check_rocks.sh
