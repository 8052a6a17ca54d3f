-- Lua's own `pairs`, or false if the program had replaced it. Native code may stand in for no other.
return not pcall(string.dump, pairs) and pairs
