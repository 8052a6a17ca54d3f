local worth, history, in_sight = {}, {}, {}

-- Nothing takes a spear out of `worth`.
AddPrefabPostInit("spear", function(inst)
  worth[inst] = 5
end)

-- Nothing shortens `history`. `in_sight` lets go of its logs.
AddPrefabPostInit("log", function(inst)
  history[#history + 1] = "a log fell"
  in_sight[inst] = true
  inst:ListenForEvent("onremove", function()
    in_sight[inst] = nil
  end)
end)
