import { edgesOf, triple } from "../harness/meshes.js";
import { gather } from "./gather.js";
import { DT, FRICTION, GRAVITY, MASS, THICKNESS } from "./world.js";

let Ammo, scratch;

// Bullet samples colliders on a grid of fixed pitch, too coarse for a cloth of one unit, so it works in larger numbers.
const UNITS_PER_METRE = 10;
const BEND_STIFFNESS = 0.5;

/** A point in Bullet's units, valid until the same slot is used again. */
function vector(metres, slot = 0) {
  scratch[slot].setValue(...Array.from(metres, (c) => c * UNITS_PER_METRE));
  return scratch[slot];
}

function createWorld(own) {
  const configuration = own(new Ammo.btSoftBodyRigidBodyCollisionConfiguration());
  const dispatcher = own(new Ammo.btCollisionDispatcher(configuration));
  const broadphase = own(new Ammo.btDbvtBroadphase());
  const rigidSolver = own(new Ammo.btSequentialImpulseConstraintSolver());
  const softSolver = own(new Ammo.btDefaultSoftBodySolver());
  const world = own(new Ammo.btSoftRigidDynamicsWorld(dispatcher, broadphase, rigidSolver, configuration, softSolver));
  world.getWorldInfo().m_gravity = vector([0, GRAVITY, 0]);
  return world;
}

function meshShape({ positions, indices }, own) {
  const triangles = own(new Ammo.btTriangleMesh());
  for (let t = 0; t < indices.length / 3; t++) {
    triangles.addTriangle(...Array.from(triple(indices, t), (v, slot) => vector(triple(positions, v), slot)));
  }
  return new Ammo.btBvhTriangleMeshShape(triangles, true);
}

function createCollider({ kind, center = [0, 0, 0], radius, mesh }, own) {
  const shape = own(kind === "sphere" ? new Ammo.btSphereShape(radius * UNITS_PER_METRE) : meshShape(mesh, own));
  const body = own(new Ammo.btRigidBody(own(new Ammo.btRigidBodyConstructionInfo(0, null, shape))));
  body.getWorldTransform().setOrigin(vector(center));
  body.setFriction(1); // multiplies the cloth's
  return body;
}

// Built link by link: Bullet's own cloth builders need memory quadratic in the vertex count.
function weave(world, mesh, pins, iterations) {
  const count = mesh.positions.length / 3;
  const cloth = new Ammo.btSoftBody(world.getWorldInfo(), 0, scratch[0], []);
  cloth.getCollisionShape().setMargin(THICKNESS * UNITS_PER_METRE);
  cloth.m_cfg.piterations = iterations;
  cloth.m_cfg.kDF = FRICTION;
  for (let v = 0; v < count; v++)
    cloth.appendNode(vector(triple(mesh.positions, v)), pins.includes(v) ? 0 : MASS / count);
  const [stretch, bend] = [cloth.appendMaterial(), cloth.appendMaterial()];
  bend.m_kLST = BEND_STIFFNESS;
  const edges = edgesOf(mesh);
  for (const { wings } of edges) if (wings.length === 2) cloth.appendLink(...wings, bend, false);
  for (const { a, b } of edges) cloth.appendLink(a, b, stretch, false);
  return cloth;
}

function create({ mesh, pins, collider }, { steps, iterations }) {
  const owned = [];
  const own = (object) => (owned.unshift(object), object);
  const world = createWorld(own);
  const obstacle = collider && createCollider(collider, own);
  const cloth = own(weave(world, mesh, pins, iterations));
  if (obstacle) world.addRigidBody(obstacle);
  world.addSoftBody(cloth, 1, -1);

  const [first, second] = [0, 1].map((v) => Ammo.getPointer(cloth.m_nodes.at(v).m_x) / 4);
  const positions = new Float32Array(mesh.positions.length);
  return {
    frame() {
      for (let step = 0; step < steps; step++) world.stepSimulation(DT / steps, 0);
      return gather(Ammo.HEAPF32, first, second - first, 1 / UNITS_PER_METRE, positions);
    },
    dispose() {
      world.removeSoftBody(cloth);
      if (obstacle) world.removeRigidBody(obstacle);
      owned.forEach((object) => Ammo.destroy(object));
    },
  };
}

export async function loadAmmo({ readPackageFile }) {
  if (!Ammo) {
    const { default: initAmmo } = await import("ammojs-typed/wasm");
    Ammo = await initAmmo.call({}, { wasmBinary: await readPackageFile("ammojs-typed/ammo/ammo.wasm.wasm") });
    scratch = [0, 1, 2].map(() => new Ammo.btVector3());
  }
  return {
    name: "Ammo",
    dial: { name: "steps", highest: 32 },
    variants: [{ iterations: 2 }, { iterations: 4 }],
    create,
  };
}
