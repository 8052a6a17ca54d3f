-- The C hosts of scripts/test/odd_hosts.sh leave the results of each `-e` on their stack, as one does that forgets lua_pop.
local process = require("lua_tests.support.process")

for _, version in ipairs(process.words("STOCK_LUAS")) do
  describe("leaks, in a host of Lua " .. version, function()
    it("finds what the host has left on its stack, also from a coroutine", function()
      local command = [[FASTCLASS_ENGINE=direct LUA_CPATH='build/lua%s/?.so' .tools/odd/%s-counting \
        -e 'Event = require("fastclass").Class(function(self) self.is_done = true end) return Event(), 1, Event()' \
        -e 'local function show()
          local row = require("fastclass.tracking").leaks(function(event) return event.is_done end)[1]
          print(row.count, row.chain)
        end
        show() coroutine.wrap(show)()']]
      local output = process.shell(command:format(version:gsub("%.", ""), version))
      assert.equal(("2\tthe host's stack\n"):rep(2), output)
    end)
  end)
end
