-- What a release is. The library's entry points and the single file's contents follow from it.
return {
  version = "0.2.0",
  modules = {
    "fastclass",
    "fastclass.cocos",
    "fastclass.cocos.legacy",
    "fastclass.cocos.quick",
    "fastclass.ecs",
    "fastclass.heap",
    "fastclass.template",
    "fastclass.tracking",
  },
}
