//! The parts of the library, and the private `require` through which they find each other.
//!
//! Each part is loaded once for each Lua state and kept in its registry, so parts stay out of
//! `package.loaded`, and clearing that table cannot split the state in two.

use crate::vm::{Kind, Native, Results, Stack, host};
use crate::{cocos, deep_copy, engine, holders, rows, wipe};

const REGISTRY_KEY: &str = concat!("fastclass ", env!("CARGO_PKG_VERSION"));

macro_rules! embed {
    ($($name:literal => $path:literal,)*) => {
        &[$(($name, concat!("local require = ... ", include_str!(concat!("lua/fastclass/", $path)))),)*]
    };
}

const LUA_PARTS: &[(&str, &str)] = embed! {
    "fastclass" => "init.lua",
    "fastclass.adopt" => "adopt.lua",
    "fastclass.bound" => "bound.lua",
    "fastclass.class" => "class.lua",
    "fastclass.cocos" => "cocos/init.lua",
    "fastclass.cocos.ancestry" => "cocos/ancestry.lua",
    "fastclass.cocos.legacy" => "cocos/legacy.lua",
    "fastclass.cocos.peers" => "cocos/peers.lua",
    "fastclass.cold" => "cold.lua",
    "fastclass.deep_copy" => "deep_copy.lua",
    "fastclass.ecs" => "ecs/init.lua",
    "fastclass.ecs.entity" => "ecs/entity.lua",
    "fastclass.ecs.kinds" => "ecs/kinds.lua",
    "fastclass.ecs.renew" => "ecs/renew.lua",
    "fastclass.ecs.roster" => "ecs/roster.lua",
    "fastclass.ecs.stock" => "ecs/stock.lua",
    "fastclass.ecs.updaters" => "ecs/updaters.lua",
    "fastclass.ecs.world" => "ecs/world.lua",
    "fastclass.engine" => "engine/init.lua",
    "fastclass.engine.allocators" => "engine/allocators.lua",
    "fastclass.engine.ancestry" => "engine/ancestry.lua",
    "fastclass.engine.lua" => "engine/lua.lua",
    "fastclass.engine.templates" => "engine/templates.lua",
    "fastclass.engine.trace_breaks" => "engine/trace_breaks.lua",
    "fastclass.engine.traced" => "engine/traced.lua",
    "fastclass.globals" => "globals.lua",
    "fastclass.install" => "install.lua",
    "fastclass.luajit_table" => "luajit_table.lua",
    "fastclass.origin" => "origin.lua",
    "fastclass.probe" => "probe.lua",
    "fastclass.raw_pairs" => "raw_pairs.lua",
    "fastclass.setters" => "setters.lua",
    "fastclass.shapes" => "shapes.lua",
    "fastclass.subscript" => "subscript.lua",
    "fastclass.template" => "template/init.lua",
    "fastclass.template.lifecycle" => "template/lifecycle.lua",
    "fastclass.template.properties" => "template/properties.lua",
    "fastclass.template.text" => "template/text.lua",
    "fastclass.tracking" => "tracking/init.lua",
    "fastclass.tracking.names" => "tracking/names.lua",
    "fastclass.tracking.references" => "tracking/references.lua",
    "fastclass.tracking.search" => "tracking/search.lua",
    "fastclass.tracking.why" => "tracking/why.lua",
    "fastclass.upvalues" => "upvalues.lua",
};

const NATIVE_PARTS: &[(&str, Native)] = &[
    ("fastclass.native", engine::open),
    ("fastclass.native.cocos", cocos::open),
    ("fastclass.native.deep_copy", deep_copy::open),
    ("fastclass.native.holders", holders::open),
    ("fastclass.native.rows", rows::open),
    ("fastclass.native.wipe", wipe::open),
];

/// Stack: anything -> the part called `name`
pub fn open(mut lua: Stack, name: &str) -> Results {
    host::check(&mut lua);
    lua.set_top(0);
    lua.push_closure(require, 0);
    lua.push_str(name);
    lua.call(1, 1);
    1
}

/// Stack: name -> part
extern "C-unwind" fn require(mut lua: Stack) -> Results {
    const NAME: i32 = 1;
    lua.set_top(NAME);
    let loaded = lua.push_registry_table(REGISTRY_KEY);
    lua.push_value(NAME);
    if lua.raw_get(loaded) != Kind::Nil {
        return 1;
    }
    if let Some(&(name, source)) = LUA_PARTS.iter().find(|part| lua.is_str(NAME, part.0)) {
        lua.push_chunk(name, source);
    } else if let Some(&(_, open)) = NATIVE_PARTS.iter().find(|part| lua.is_str(NAME, part.0)) {
        lua.push_closure(open, 0);
    } else {
        lua.raise(&["fastclass has no such part"]);
    }
    lua.push_closure(require, 0);
    lua.call(1, 1);
    lua.push_value(NAME);
    lua.push_value(-2);
    lua.raw_set(loaded);
    1
}
