GLOBAL.rawset(GLOBAL, "WitnessedClass", Class)
