// What the script-tag bundle runs, and what it defines as DRAPE. `require` runs a module only when it is reached.
const { BABYLON } = globalThis;
if (!BABYLON) throw new Error("babylon-drape: BABYLON is missing. Load babylon.js first.");

module.exports = { ...require("../dist/index.js"), kernel: require("../dist/kernel/index.js") };

// Babylon's glTF loader is a script of its own, which a page may leave out, or load later.
const register = () => BABYLON.GLTF2?.registerGLTFExtension && require("../dist/gltf/loader.js");
if (!register()) BABYLON.SceneLoader.OnPluginActivatedObservable.add(register);
