-- An output handler for busted: the failures in full, then one line. VERBOSE=1 also lists what was skipped.
return function()
  local handler = require("busted.outputHandlers.base")()
  require("busted").subscribe({ "suite", "end" }, function()
    for _, problems in ipairs({ handler.failures, handler.errors }) do
      for _, problem in ipairs(problems) do
        local trace = problem.trace and problem.trace.traceback or ""
        print(("FAILED: %s\n%s%s"):format(problem.name, tostring(problem.message), trace))
      end
    end
    for _, skipped in ipairs(os.getenv("VERBOSE") and handler.pendings or {}) do
      print(skipped.name)
    end
    local failed = handler.failuresCount + handler.errorsCount
    print(("%d passed, %d failed, %d skipped"):format(handler.successesCount, failed, handler.pendingsCount))
    return nil, true
  end)
  return handler
end
