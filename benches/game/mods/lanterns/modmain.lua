-- The world keeps this listener after the torch is gone, as it is the world's own.
AddPrefabPostInit("torch", function(inst)
  GLOBAL.TheWorld:ListenForEvent("lanterns_lit", function()
    inst.is_lantern = true
  end)
end)

-- This one is the axe's, so the game removes it with the axe.
AddPrefabPostInit("axe", function(inst)
  inst:ListenForEvent("lanterns_lit", function()
    inst.is_shining = true
  end, GLOBAL.TheWorld)
end)
