-- The version of fastclass. The bundle takes it from Cargo.toml.
---@diagnostic disable-next-line: undefined-global
return VERSION -- luacheck: read globals VERSION
