-- LUA_CPATH='build/luajit/?.so' nvim --headless --clean -c 'luafile examples/hosts/neovim.lua' -c 'qa!'
local Class = require("fastclass")

local function show(banner, text)
  vim.api.nvim_buf_set_lines(banner.buffer, 0, -1, true, { text })
end

local Banner = Class(function(self)
  self.buffer = vim.api.nvim_create_buf(false, true)
end, nil, { text = show })

local banner = Banner()
banner.text = "Neovim: the buffer follows the prop, with the " .. Class.engine .. " engine"
io.write(vim.api.nvim_buf_get_lines(banner.buffer, 0, 1, true)[1], "\n")
