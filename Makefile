.PHONY: demo test lint

BASELINE = $(if $(DST_SCRIPTS),$(DST_SCRIPTS)/class.lua,lua_tests/model/class.lua)

demo:
	@scripts/setup.sh demo
	@bash -c 'source scripts/common.sh && build_library lua51'
	@LUA_CPATH='build/lua51/?.so' lua5.1 examples/demo.lua '$(BASELINE)'

test:
	scripts/setup.sh test
	scripts/specs.sh

lint:
	scripts/setup.sh lint
	scripts/lint.sh
