function love.conf(settings)
  -- Headless, so that it runs anywhere.
  for _, module in ipairs({ "window", "graphics", "audio", "sound", "joystick" }) do
    settings.modules[module] = false
  end
end
