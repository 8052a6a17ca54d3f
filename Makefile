.PHONY: demo help arena quick test test-long lint game figures mod static dist fuzz stress stress-short rock check-rocks hosts cross

BASELINE = $(if $(DST_SCRIPTS),$(DST_SCRIPTS)/class.lua,lua_tests/model/class.lua)

demo: ## Builds, plays a small game, and prints its speed beside plain Lua. LUA is 5.1 to 5.5 or luajit
	@examples/demo.sh '$(or $(LUA),5.1)' '$(BASELINE)'

help: ## Lists these targets
	@awk -F ':.*## ' 'NF == 2 { printf "%-13s %s\n", $$1, $$2 }' Makefile

arena: ## Runs the example of components, systems and templates
	@examples/arena/run.sh

mod: ## Makes the single file and the game's mod, in build/
	@scripts/build/mod.sh

static: ## A static library and its header, in build/static. LUA is 5.1 to 5.5 or luajit, and TARGET is cargo's
	@scripts/build/static.sh '$(or $(LUA),5.1)' $(TARGET)

dist: ## All that a release offers, in build/dist, each run once from its archive
	@scripts/build/dist.sh
	@scripts/test/dist.sh

rock: ## Packs the last commit as a source rock
	@scripts/build/rock.sh

quick: ## The quick specs on the single file, without Rust. SPEC is a file or a pattern, and LUA the interpreter
	@scripts/test/quick.sh "$$SPEC"

test: ## The specs on every Lua and engine. LUAS picks some, and VERBOSE=1 says why any is skipped
	@scripts/test/all.sh

test-long: ## The slow specs, more releases of Lua, and more random programs
	@scripts/test/all.sh long

lint: ## Formatting, lints and types
	@scripts/setup.sh lint
	@scripts/lint/all.sh

fuzz: ## Ten million random operations on each Lua and engine. OPERATIONS and SEED change that
	@scripts/setup.sh test
	@scripts/test/fuzz.sh $(or $(OPERATIONS),10000000) $(SEED)

stress: ## The specs and random programs under AddressSanitizer, and planted faults
	@scripts/test/stress.sh
	@scripts/test/mutants.sh

stress-short: ## The part of that which CI runs
	@scripts/test/stress.sh short

cross: ## The specs on i686, aarch64 and Windows, emulated
	@scripts/test/cross.sh

hosts: ## The examples for LÖVE, Neovim, C and Rust
	@scripts/test/hosts.sh

check-rocks: ## Installs the last commit in each way that LuaRocks offers
	@scripts/test/rocks.sh

game: ## Plays the game in DST_SCRIPTS with class.lua and with fastclass
	@benches/game/compare.sh

figures: ## Measures anew the tables of docs/performance.md
	@benches/figures.sh
