import { triple } from "../harness/meshes.js";
import { gather } from "./gather.js";
import { DT, FRICTION, GRAVITY, MASS, THICKNESS } from "./world.js";

let Jolt, ORIGIN, UPRIGHT;

const LAYER = 0;
const STRETCH_COMPLIANCE = 0.001; // a little give calms the solver: it passes in fewer iterations than with rigid edges

/** Lends a native object to `use`, then frees it. */
function using(object, use) {
  const result = use(object);
  Jolt.destroy(object);
  return result;
}

function createWorld() {
  const pairs = new Jolt.ObjectLayerPairFilterTable(1);
  pairs.EnableCollision(LAYER, LAYER);
  const layers = new Jolt.BroadPhaseLayerInterfaceTable(1, 1);
  using(new Jolt.BroadPhaseLayer(0), (layer) => layers.MapObjectToBroadPhaseLayer(LAYER, layer));
  return using(new Jolt.JoltSettings(), (settings) => {
    settings.mMaxWorkerThreads = 0;
    settings.mObjectLayerPairFilter = pairs;
    settings.mBroadPhaseLayerInterface = layers;
    settings.mObjectVsBroadPhaseLayerFilter = new Jolt.ObjectVsBroadPhaseLayerFilterTable(layers, 1, pairs, 1);
    const world = new Jolt.JoltInterface(settings);
    using(new Jolt.Vec3(0, GRAVITY, 0), (gravity) => world.GetPhysicsSystem().SetGravity(gravity));
    return world;
  });
}

function meshShape({ positions, indices }) {
  const shape = new Jolt.MeshShapeSettings();
  for (let v = 0; v < positions.length / 3; v++) {
    using(new Jolt.Float3(...triple(positions, v)), (vertex) => shape.mTriangleVertices.push_back(vertex));
  }
  for (let t = 0; t < indices.length / 3; t++) {
    using(new Jolt.IndexedTriangle(...triple(indices, t), 0), (face) => shape.mIndexedTriangles.push_back(face));
  }
  return shape;
}

function addCollider(bodies, { kind, center = [0, 0, 0], radius, mesh }) {
  const shape = kind === "sphere" ? new Jolt.SphereShapeSettings(radius) : meshShape(mesh);
  const settings = new Jolt.BodyCreationSettings(shape.Create().Get(), ORIGIN, UPRIGHT, Jolt.EMotionType_Static, LAYER);
  settings.mPosition.Set(...center);
  settings.mFriction = FRICTION;
  bodies.CreateAndAddBody(settings, Jolt.EActivation_DontActivate);
  [settings, shape].forEach(Jolt.destroy);
}

function weave({ positions, indices }, pins, bendCompliance) {
  const count = positions.length / 3;
  const shared = new Jolt.SoftBodySharedSettings();
  using(new Jolt.SoftBodySharedSettingsVertex(), (vertex) => {
    for (let v = 0; v < count; v++) {
      using(new Jolt.Float3(...triple(positions, v)), (position) => (vertex.mPosition = position));
      vertex.mInvMass = pins.includes(v) ? 0 : count / MASS;
      shared.mVertices.push_back(vertex);
    }
  });
  for (let t = 0; t < indices.length / 3; t++) {
    using(new Jolt.SoftBodySharedSettingsFace(...triple(indices, t), 0), (face) => shared.AddFace(face));
  }
  using(new Jolt.SoftBodySharedSettingsVertexAttributes(), (attributes) => {
    attributes.mCompliance = attributes.mShearCompliance = STRETCH_COMPLIANCE;
    attributes.mBendCompliance = bendCompliance;
    if (pins.length > 0) attributes.mLRAType = Jolt.SoftBodySharedSettings_ELRAType_EuclideanDistance;
    // Distance bends and no quad detection: dihedral bends and extra diagonals cost Jolt more to reach the gate.
    shared.CreateConstraints(attributes, 1, Jolt.SoftBodySharedSettings_EBendType_Distance, 0);
  });
  shared.Optimize();
  return shared;
}

function create({ mesh, pins, collider }, { iterations, bendCompliance }) {
  const world = createWorld();
  const bodies = world.GetPhysicsSystem().GetBodyInterface();
  if (collider) addCollider(bodies, collider);
  const shared = weave(mesh, pins, bendCompliance);
  const body = using(new Jolt.SoftBodyCreationSettings(shared, ORIGIN, UPRIGHT, LAYER), (settings) => {
    settings.mNumIterations = iterations;
    settings.mFriction = FRICTION;
    settings.mVertexRadius = THICKNESS;
    settings.mLinearDamping = 0;
    settings.mAllowSleeping = false;
    settings.mUpdatePosition = false; // keeps the vertices in world space
    return bodies.CreateSoftBody(settings);
  });
  bodies.AddBody(body.GetID(), Jolt.EActivation_Activate);

  const motion = Jolt.castObject(body.GetMotionProperties(), Jolt.SoftBodyMotionProperties);
  const [first, second] = [0, 1].map((v) => Jolt.getPointer(motion.GetVertex(v).mPosition) / 4);
  const positions = new Float32Array(mesh.positions.length);
  return {
    frame() {
      world.Step(DT, 1);
      return gather(Jolt.HEAPF32, first, second - first, 1, positions);
    },
    dispose: () => Jolt.destroy(world),
  };
}

export async function loadJolt() {
  if (!Jolt) {
    const { default: initJolt } = await import("jolt-physics/wasm-multithread"); // the SIMD build, here without worker threads
    Jolt = await initJolt();
    [ORIGIN, UPRIGHT] = [new Jolt.RVec3(0, 0, 0), new Jolt.Quat(0, 0, 0, 1)];
  }
  const variants = [{ bendCompliance: 0.03 }, { bendCompliance: 0.1 }];
  return { name: "Jolt", dial: { name: "iterations", highest: 128 }, variants, create };
}
